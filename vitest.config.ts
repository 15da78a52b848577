import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const BROWSER_TESTS = ['tests/e2e/**/*.test.ts', 'tests/compat/*.browser.test.ts'];

/** These lose least beside the node project. The busiest needs both cores, so it runs long after that is done. */
const BESIDE_NODE = /e2e\/(doctor|stuck-views|loading-history|switches|remote-hosts)\.test/;
const BUSIEST = /companion-browser/;

class WaitersFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) =>
      Number(BUSIEST.test(moduleId)) - Number(BESIDE_NODE.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  // Tests are outside tsconfig.json, where the JSX settings would otherwise come from.
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  test: {
    allowOnly: false,
    fileParallelism: false,
    sequence: { sequencer: WaitersFirst },
    // These only end a test that hangs. None is there to assert a speed.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
    projects: [
      {
        extends: true,
        test: { name: 'node', include: ['tests/**/*.test.{ts,tsx}'], exclude: BROWSER_TESTS },
      },
      { extends: true, test: { name: 'browser', include: BROWSER_TESTS } },
    ],
  },
});
