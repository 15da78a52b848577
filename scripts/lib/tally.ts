import { parseCLI, startVitest, type TestModule } from 'vitest/node';

export interface Tally {
  passed: number;
  /** One line for each failure. */
  failures: string[];
}

export interface SuiteTally extends Tally {
  /** One for each test, and for each file that could not start. `group` names its top-level suite, or the file. */
  results: { group: string; isPassed: boolean }[];
}

/** Whatever did not pass has failed: a skipped test, a suite that could not start, a stray error. */
function tally(modules: readonly TestModule[], unhandledErrors: readonly unknown[]): SuiteTally {
  const tests = modules.flatMap((module) => [...module.children.allTests()]);
  const suites = modules.flatMap((module) => [module, ...module.children.allSuites()]);
  const selected = tests.filter(
    ({ fullName, project }) => project.config.testNamePattern?.test(fullName) ?? true,
  );
  const unpassed = selected.filter((test) => test.result().state !== 'passed');
  const failures = [
    ...unpassed.map((test) => `${test.module.relativeModuleId} > ${test.fullName} (${test.result().state})`),
    ...suites.flatMap((suite) =>
      suite
        .errors()
        .map(
          ({ message }) => `${(suite.type === 'module' ? suite : suite.module).relativeModuleId}: ${message}`,
        ),
    ),
    ...unhandledErrors.map((error) => `Unhandled error: ${(error as Error).message}`),
  ];
  const results = [
    ...selected.map((test) => ({
      group: test.fullName.replace(/ > .*/s, ''),
      isPassed: !unpassed.includes(test),
    })),
    ...modules
      .filter((module) => module.errors().length > 0)
      .map((module) => ({ group: module.relativeModuleId, isPassed: false })),
  ];
  return { passed: selected.length - unpassed.length, failures, results };
}

/** Runs vitest with its own command-line arguments. */
export async function runSuites(args: string[]): Promise<SuiteTally> {
  const { filter, options } = parseCLI(['vitest', ...args]);
  const vitest = await startVitest(filter, { ...options, run: true, watch: false, passWithNoTests: true });
  await vitest.close();
  return tally(vitest.state.getTestModules(), vitest.state.getUnhandledErrors());
}

/** A run in which no test ran has failed. */
export function combine(tallies: Tally[]): Tally {
  const passed = tallies.reduce((sum, part) => sum + part.passed, 0);
  const failures = tallies.flatMap((part) => part.failures);
  return { passed, failures: passed === 0 && failures.length === 0 ? ['No test matches'] : failures };
}
