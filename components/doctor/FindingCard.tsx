import type { Finding } from '../../lib/doctor/findings.ts';
import { type Snippet, snippetsFor, UPSTREAM } from '../../lib/dsh/snippets.ts';
import { doctorText } from '../../lib/i18n/doctor.ts';
import { useText } from '../app.ts';
import { CopyButton } from '../ui/CopyButton.tsx';

export const SEVERITY_TONES = { ready: 'ok', note: '', degraded: 'warn', failed: 'bad' };

export function FindingCard({ finding, baseUrl }: { finding: Finding; baseUrl: string }) {
  const text = useText(doctorText);
  const { id, layer, severity, about, detail } = finding;
  const [subject, fix] = text.cause(id);
  const snippets = finding.snippets.map((name) => snippetsFor(baseUrl)[name]);
  return (
    <li class="card stack doctor-finding" data-finding={id}>
      <p class="row muted small">
        <span class={`dot ${SEVERITY_TONES[severity]}`} />
        {text.layers[layer]}
      </p>
      <h3 class="wrap">{subject}</h3>
      <About names={about} />
      <p class="wrap">{fix}</p>
      {detail && <p class="muted small wrap doctor-detail">{detail}</p>}
      {snippets.map((snippet) => (
        <SnippetBox key={snippet.text} snippet={snippet} />
      ))}
      {snippets.some((snippet) => snippet.text.includes(UPSTREAM)) && (
        <p class="muted small">{text.upstream}</p>
      )}
    </li>
  );
}

export function About({ names }: { names: string[] }) {
  return names.length > 0 ? <code class="muted wrap doctor-about">{names.join(', ')}</code> : null;
}

function SnippetBox({ snippet }: { snippet: Snippet }) {
  return (
    <div class="doctor-snippet" data-snippet={snippet.where}>
      <div class="row wraps">
        <span class="grow muted small wrap">{snippet.where}</span>
        <CopyButton class="quiet small" content={snippet.text} label={useText(doctorText).copy} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: lines that scroll must be reachable by keyboard */}
      <pre tabIndex={0}>{snippet.text}</pre>
    </div>
  );
}
