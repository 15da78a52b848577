import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Dsh } from '../../testbed/dsh/index.ts';
import type { Reply } from '../../testbed/provider/script.ts';
import { DEFAULT_TEXT } from '../../testbed/provider/server.ts';

interface DemoSession {
  title: string;
  prompt: string;
  replies: Reply[];
}

const say = (text: string): Reply => ({ kind: 'text', text, gapMs: 8 });

const CART_SOURCE = 'export const toCents = (price) => Math.floor(price * 100);\n';

const RELEASE_NOTES: DemoSession = {
  title: 'Release notes for 2.4',
  prompt: 'Draft short release notes for 2.4: saved carts, faster search, and the coupon fix.',
  replies: [
    say(
      '## Storefront 2.4\n\n- **Saved carts.** A cart now follows a customer from phone to laptop.\n' +
        '- **Faster search.** Results appear while you type.\n- **Fixed:** a coupon could be applied twice.',
    ),
  ],
};

const MIGRATION: DemoSession = {
  title: 'Migrate orders to Postgres',
  prompt: 'Plan the move of the orders table from SQLite to Postgres, with no downtime.',
  replies: [
    say(
      '1. Create the table in Postgres, and write each new order to both databases.\n' +
        '2. Copy the old rows in batches, and compare checksums.\n3. Switch reads, then stop writing to SQLite.',
    ),
  ],
};

const CART_BUG: DemoSession = {
  title: 'Cart total is off by a cent',
  prompt: 'A cart shows 19.99 on screen, but the customer is charged 19.98. Why?',
  replies: [
    { kind: 'tool', name: 'read', args: { file_path: 'cart.js' } },
    say(
      'In floating point, `19.99 * 100` is `1998.9999999999998`, and `toCents` cuts that down to 1998.\n\n' +
        'Round it instead:\n\n```js\nexport const toCents = (price) => Math.round(price * 100);\n```',
    ),
  ],
};

function startTurn(dsh: Dsh, sessionId: string, prompt: string, replies: Reply[]) {
  // A script's last reply repeats, so it also answers whatever the user types next.
  return dsh.prompt(sessionId, dsh.provider.script(prompt, ...replies, say(DEFAULT_TEXT)));
}

/** Fills a scratch dsh with finished sessions. `fail` then makes one of them fail in the background. */
export async function seedDemo(dsh: Dsh) {
  await writeFile(join(dsh.workspace, 'cart.js'), CART_SOURCE);
  const seed = async ({ title, prompt, replies }: DemoSession) => {
    const sessionId = await dsh.createSession(title);
    await startTurn(dsh, sessionId, prompt, replies);
    await dsh.idle(sessionId);
    return sessionId;
  };
  const [, migration, sessionId] = await Promise.all([seed(RELEASE_NOTES), seed(MIGRATION), seed(CART_BUG)]);
  return {
    sessionId,
    // The companion holds the failed request, so this turn does not end until it is retried.
    fail: () =>
      startTurn(dsh, migration, 'Good. Write the script that copies the old rows.', [
        {
          kind: 'status',
          status: 429,
          message: 'Rate limit reached. Try again in 30 seconds.',
          retryAfterSeconds: 30,
        },
      ]),
  };
}
