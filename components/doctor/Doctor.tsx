import { useEffect, useState } from 'preact/hooks';
import { diagnose } from '../../lib/doctor/diagnose.ts';
import type { Evidence } from '../../lib/doctor/examine.ts';
import type { Finding } from '../../lib/doctor/findings.ts';
import { reportOf } from '../../lib/doctor/report.ts';
import { doctorText } from '../../lib/i18n/doctor.ts';
import { messageOf } from '../../lib/util/async.ts';
import { useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { CopyButton } from '../ui/CopyButton.tsx';
import { Empty } from '../ui/Empty.tsx';
import { ConnectionDetails } from './ConnectionDetails.tsx';
import { FindingCard, SEVERITY_TONES } from './FindingCard.tsx';

/** Runs the checks as it appears. */
export function Doctor({ examine }: { examine(): Promise<Evidence> }) {
  const text = useText(doctorText);
  const [{ evidence, error, busy }, setState] = useState<{
    evidence?: Evidence;
    error?: string;
    busy?: true;
  }>({
    busy: true,
  });
  const run = () => {
    setState({ busy: true });
    examine().then(
      (evidence) => setState({ evidence }),
      (error) => setState({ error: messageOf(error) }),
    );
  };
  useEffect(run, []);

  const diagnosis = evidence && diagnose(evidence);
  const cards = (findings: Finding[], baseUrl: string) => (
    <ul class="stack">
      {findings.map((finding) => (
        <FindingCard key={finding.id} finding={finding} baseUrl={baseUrl} />
      ))}
    </ul>
  );
  return (
    <div class="stack doctor" data-verdict={diagnosis?.verdict}>
      <div class="row wraps">
        <div class="grow doctor-verdict" role="status">
          {busy && <p class="muted">{text.checking}</p>}
          {diagnosis && (
            <h2 class="row">
              <span class={`dot ${SEVERITY_TONES[diagnosis.verdict]}`} />
              {text.verdicts[diagnosis.verdict]}
            </h2>
          )}
        </div>
        {/* It stays in place while the checks run, and so does the keyboard focus. */}
        <Button data-check-again aria-disabled={busy} onPress={() => busy || run()}>
          {text.checkAgain}
        </Button>
      </div>
      {error !== undefined && <Empty title={text.couldNotRun}>{error}</Empty>}
      {diagnosis && (
        <>
          <div data-findings>
            {diagnosis.verdict === 'ready' ? (
              <p class="muted">{text.healthy}</p>
            ) : (
              cards(diagnosis.findings, evidence.baseUrl)
            )}
          </div>
          <ConnectionDetails evidence={evidence} />
          {diagnosis.notes.length > 0 && (
            <details class="fold" data-notes>
              <summary>
                {text.notes} <span class="muted numeric">{diagnosis.notes.length}</span>
              </summary>
              {cards(diagnosis.notes, evidence.baseUrl)}
            </details>
          )}
          <div class="row wraps" data-report>
            <CopyButton content={reportOf(evidence, text, navigator.userAgent)} label={text.copyReport} />
          </div>
        </>
      )}
    </div>
  );
}
