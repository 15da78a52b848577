import { createHash, createHmac, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const COOKIE_SECONDS = 30 * 24 * 60 * 60;

export const newToken = () => randomBytes(32).toString('base64url');

/** dsh's trust fence and login cookie. A cookie is good for one authority, and outlives a restart. */
export class Access {
  private readonly secret = randomBytes(32);
  private readonly trustedHosts: string[];

  constructor(trustedHosts: string[]) {
    this.trustedHosts = trustedHosts;
  }

  setCookie(request: IncomingMessage) {
    return `${this.cookie(request)}; Max-Age=${COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Strict`;
  }

  isLoggedIn(request: IncomingMessage) {
    return request.headers.cookie?.split(/;\s*/).includes(this.cookie(request)) ?? false;
  }

  /** Why a request may not reach `/api`, if it may not. */
  refusal(request: IncomingMessage) {
    const { host = '', origin, 'sec-fetch-site': site } = request.headers;
    const name = host.replace(/:\d+$/, '');
    const trusted =
      LOOPBACK.test(name) || this.trustedHosts.includes(name) || this.trustedHosts.includes(host);
    const sameOrigin = site !== 'cross-site' && (origin === undefined || URL.parse(origin)?.host === host);
    if (!trusted || !sameOrigin) return { status: 403, text: 'forbidden' };
    if (!this.isLoggedIn(request)) return { status: 401, text: 'unauthorized' };
  }

  private cookie({ headers: { host = '' } }: IncomingMessage) {
    const name = createHash('sha256').update(host).digest('base64url');
    const payload = Buffer.from(host).toString('base64url');
    return `dsh-auth-${name}=v1.${payload}.${createHmac('sha256', this.secret).update(payload).digest('base64url')}`;
  }
}
