import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { MessageSearch } from '../../../src/app/dashboard/message-search.ts';
import { appendEvent, getLastEventId } from '../../../src/store/events.ts';
import { listMessagesFrom, maxEventId } from '../../../src/store/history.ts';
import { createTestRuntime } from '../../support/runtime.ts';

const appendMessage = (store, text: string, fields = {}) =>
  appendEvent(store, 'message', 'luna', { from: 'luna', text, mentions: [], delivered_to: [], ...fields });

test('incremental results equal an uncached query under interleaved appends and scrolling', () => {
  const { store } = createTestRuntime();
  const step = fc.record({
    text: fc.constantFrom('hay', 'hay', 'needle'),
    back: fc.option(fc.nat(30)),
    direction: fc.constantFrom('back', 'forth'),
    limit: fc.integer({ min: 1, max: 6 }),
  });
  const check = (steps) => {
    const search = new MessageSearch(store, { text: 'needle' });
    for (const { text, back, direction, limit } of steps) {
      appendMessage(store, text);
      const query = [back === null ? maxEventId : getLastEventId(store) - back, direction, limit] as const;
      expect(search.listIds(...query)).toEqual(
        listMessagesFrom(store, { text: 'needle' }, ...query).map(({ id }) => id),
      );
    }
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 12 }), check), { seed: 7, numRuns: 50 });
});

test('after a search with no match, only newer messages are queried', () => {
  const { store } = createTestRuntime();
  const old = appendMessage(store, 'hay');
  const search = new MessageSearch(store, { text: 'needle' });
  expect(search.listIds(maxEventId, 'back', 5)).toEqual([]);
  const searches = vi.spyOn(store, 'iterate');
  const found = appendMessage(store, 'needle');
  expect(search.listIds(maxEventId, 'back', 5)).toEqual([found]);
  expect(searches.mock.calls).toEqual([[expect.stringContaining('id > ?'), expect.any(String), old]]);
});

test('a reply chain filter includes every branch and excludes replies to other messages', () => {
  const { store } = createTestRuntime();
  const [first, other] = [appendMessage(store, 'a'), appendMessage(store, 'b')];
  const appendReply = (id: number) => appendMessage(store, 'c', { reply_to_local: id });
  const [left, right] = [appendReply(first), appendReply(first)];
  appendReply(other);
  const deep = appendReply(left);
  expect(new MessageSearch(store, { thread: first }).listIds(maxEventId, 'back', 9)).toEqual([
    deep,
    right,
    left,
    first,
  ]);
});
