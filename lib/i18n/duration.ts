import { defineText } from './text.ts';

function clockOf(ms: number): [hours: number, minutes: number, seconds: number] {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
}

/** A time that counts up or down, to the second. */
export const durationText = defineText({
  en(ms: number) {
    const parts = clockOf(ms);
    return parts
      .slice(parts[0] ? 0 : 1)
      .map((part, index) => String(part).padStart(index ? 2 : 1, '0'))
      .join(':');
  },
  // "5:00 后" would read as "after five o'clock".
  zh(ms) {
    const [hours, minutes, seconds] = clockOf(ms);
    return [hours && `${hours} 小时`, (hours || minutes) && `${minutes} 分`, `${seconds} 秒`]
      .filter(Boolean)
      .join(' ');
  },
});
