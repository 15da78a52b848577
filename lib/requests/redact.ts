const MASK = '•••';
const MAX_PASSES = 4;

const NAMED = /(?:api[-_ ]?key|access[-_ ]?key|token|secret|password|passwd|signature|credential)s?/.source;
const ASSIGNED = /\\{0,3}["']?[ \t]{0,8}[:=：][ \t]{0,8}/.source;
const PATH_ROOT =
  /(?:file:\/\/)?\/(?:home|Users|root|tmp|var|private|mnt|opt|srv|data|Volumes)\/|~[/\\]|[A-Za-z]:[/\\]|\\\\\w/;

/** Each pattern starts at a fixed word or at the start of a run, and never backtracks over one: time is linear. */
const SECRETS: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*/g, MASK],
  [new RegExp(`((?:cookie|authorization)${ASSIGNED})[^\\r\\n]+`, 'gi'), `$1${MASK}`],
  [/\b(bearer|basic)[ \t]{1,8}(?=[a-z]{0,40}[\d._~+/=-])[\w.~+/=-]{8,}/gi, `$1 ${MASK}`],
  // A count of tokens is no secret.
  [
    new RegExp(`(${NAMED}${ASSIGNED}\\\\{0,3}["']?)(?!\\d{1,9}(?![\\w.-]))[^\\s"'\\\\,;&]+`, 'gi'),
    `$1${MASK}`,
  ],
  [/([?&](?:key|sig|auth|code)=)[^\s"'&]+/gi, `$1${MASK}`],
  [/(?<![a-z\d])(?:(?:sk|pk|rk|ak|key|gsk|xai|hf|gh[opsu])[-_]|AIza|AKIA|eyJ)[\w.*-]{6,}/gi, MASK],
  [/(\/\/)[^\s/]{1,512}@/g, `$1${MASK}@`],
  // A folder's name may hold a space, which shows by the separator that follows it.
  [
    new RegExp(
      `(?<![\\w/.:-])(?:${PATH_ROOT.source})[^\\s"'<>)]*(?: [^\\s"'<>)/\\\\:]{1,64}[/\\\\][^\\s"'<>)]*)*`,
      'g',
    ),
    MASK,
  ],
];
const LONG_RUN = /[\w+=-]{32,}/g;

/** Any long unbroken run could be a key, unless it reads as words. */
const maskRun = (run: string) => (/\d/.test(run) || !/[-_]/.test(run) ? MASK : run);

const maskOnce = (text: string) =>
  SECRETS.reduce((masked, [pattern, replacement]) => masked.replace(pattern, replacement), text).replace(
    LONG_RUN,
    maskRun,
  );

/** Masks what looks like a key, token, cookie or local path. One mask can bare the start of another secret. */
export function redact(text: string): string {
  let masked = text;
  for (let pass = 0, before = ''; pass < MAX_PASSES && masked !== before; pass++) {
    before = masked;
    masked = maskOnce(masked);
  }
  return masked;
}
