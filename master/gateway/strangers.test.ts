import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { Strangers } from "./strangers.ts";

test("strangers are dropped when their time is up, and the oldest when there are too many", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const strangers = new Strangers({ count: 3, helloMs: 10, pendingMs: 100 });
  const dropped: number[] = [];
  const arrive = (remotePort: number) => {
    const socket = Object.assign(new EventEmitter(), { remotePort, destroy: () => dropped.push(remotePort) });
    strangers.add(socket as unknown as Socket);
    return strangers.find(socket as unknown as Socket);
  };
  arrive(1)?.release();
  arrive(2);
  arrive(3)?.keepWaiting();
  arrive(4);
  arrive(5);
  expect(dropped).toEqual([2]);
  vi.advanceTimersByTime(10);
  expect(dropped).toEqual([2, 4, 5]);
  vi.advanceTimersByTime(1000);
  expect(dropped).toEqual([2, 4, 5, 3]);
});
