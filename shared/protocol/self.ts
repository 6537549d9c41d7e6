// How a program starts itself again as a worker, and how it knows that it is one.

const WORKER_WORD = "--saltern-worker";

export const isWorker = (args: readonly string[]): boolean => args[0] === WORKER_WORD;

/** The one place that knows how the program is packaged. */
export function workerCommand(memoryMiB: number): string[] {
  return [process.execPath, `--max-old-space-size=${memoryMiB}`, process.argv[1] ?? "", WORKER_WORD];
}
