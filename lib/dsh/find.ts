export const DEFAULT_URL = new URL('http://127.0.0.1:3080');
export const START_COMMAND = 'npx @deepseek-ai/dsh web';

/** The refusal of dsh up to 0.2.2 is a line of text. Later it is a login page, which has dsh's wordmark. */
const LOGIN_PAGE = /dsh web|class="wordmark">HARNESS</;

export type Sighting = { dsh: 'ready' | 'needs-login' } | { dsh: 'absent'; reason: string };

/** Tells from one GET whether `url` is dsh web. */
export async function findDsh(url: URL): Promise<Sighting> {
  // A login token is left off: its answer is a redirect that needs a cookie, and says nothing about dsh.
  const index = url.origin + url.pathname;
  try {
    const response = await fetch(index, {
      redirect: 'manual',
      cache: 'no-store',
      signal: AbortSignal.timeout(5000),
    });
    const body = await response.text();
    if (response.ok && body.includes('__DSH_BOOT__')) return { dsh: 'ready' };
    if (response.status === 401 && LOGIN_PAGE.test(body)) {
      return { dsh: url.searchParams.has('token') ? 'ready' : 'needs-login' };
    }
    const target = response.headers.get('location');
    const answer = target ? `redirects to ${target}` : `answers HTTP ${response.status}`;
    return { dsh: 'absent', reason: `something else ${answer} there` };
  } catch (error) {
    const { message, cause } = error as Error & { cause?: Error & { code?: string } };
    return { dsh: 'absent', reason: `nothing answers there (${cause?.code ?? cause?.message ?? message})` };
  }
}
