import { useState } from 'preact/hooks';
import { allUsageText, usageText } from '../../lib/i18n/usage.ts';
import type { Part } from '../../lib/usage/report.ts';
import { useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { useCostText, useFormats } from './hooks.ts';

const SHOWN_AT_FIRST = 7;

interface Props {
  parts: Part[];
  nameOf(key: string): string;
  /** How many of the first parts have a colour of their own in the chart. The rest share the next. */
  layers?: number;
}

export function PartList({ parts, nameOf, layers }: Props) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const formats = useFormats();
  const costText = useCostText();
  const [showsAll, showAll] = useState(false);
  return (
    <>
      <ul class="usage-parts">
        {(showsAll ? parts : parts.slice(0, SHOWN_AT_FIRST)).map((part, index) => (
          <li key={part.key} class="row" data-part={part.key}>
            {layers !== undefined && <i class="usage-key" data-layer={index < layers ? index : layers} />}
            <div class="grow">
              <p class="truncate" title={nameOf(part.key)}>
                {nameOf(part.key) || text.unnamed}
              </p>
              <p class="small muted numeric">
                {text.tokenCount(formats.compact(part.tokens))} · {text.requestCount(part.requests)}
              </p>
            </div>
            <span class="numeric">{costText(part)}</span>
          </li>
        ))}
      </ul>
      {!showsAll && parts.length > SHOWN_AT_FIRST && (
        <Button class="quiet" onPress={() => showAll(true)}>
          {text.showAll(parts.length)}
        </Button>
      )}
    </>
  );
}
