import { changeSetting } from '../../src/core/runtime/change-setting.ts';
import { findKey } from '../../src/core/runtime/config/keys.ts';
import { preparePaths } from '../../src/core/runtime/paths.ts';
import { RuntimeContext } from '../../src/core/runtime/runtime-context.ts';
import { formatTimestamp } from '../../src/store/events.ts';
import type { TestEnvironment } from '../../test/support/test-environment.ts';

const words = 'review the parser fix failing test please merge branch stats done thanks rerun lint api schema'.split(
  ' ',
);

/** Appends `count` past events of the agents `names` to the log: 20% messages, 20% edits and 60% shell calls. */
export function fillLog(environment: TestEnvironment, names: string[], count: number) {
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  const pickItem = <T>(items: T[], index: number) => items[(Math.imul(index, 2654435761) >>> 8) % items.length];
  // Otherwise the daemon would archive most of a long log during the measurement.
  changeSetting(runtime, findKey('archive_days'), '0');
  // Ten events per second, ending a minute ago, so that they trigger no collision notices.
  const startedAt = Date.now() - 60_000 - count * 100;
  const insertEvent = (index: number, type: string, name: string, data: object) =>
    runtime.store.run(
      'INSERT INTO events VALUES (NULL, ?, ?, ?, ?)',
      formatTimestamp(startedAt + index * 100),
      type,
      name,
      JSON.stringify(data),
    );
  const addEvent = (index: number) => {
    const [name, other] = [pickItem(names, index), pickItem(names, index + 1)];
    const text = Array.from({ length: 4 + (index % 30) }, (_, word) => pickItem(words, index + word)).join(' ');
    const file = `${environment.project}/src/file${index % 500}.ts`;
    const addressing = { scope: 'mentions', delivered_to: [other], mentions: [other], sender_kind: 'instance' };
    if (index % 5 === 0) {
      insertEvent(index, 'message', name, {
        from: name,
        text,
        ...addressing,
        intent: 'inform',
        thread: `t${index % 35}`,
      });
    } else if (index % 5 === 1) {
      insertEvent(index, 'status', name, { status: 'active', context: 'tool:Edit', detail: file, files: [file] });
    } else insertEvent(index, 'status', name, { status: 'active', context: 'tool:Bash', detail: text });
  };
  for (let start = 0; start < count; start += 10_000) {
    runtime.store.write(() => {
      for (let index = start; index < Math.min(count, start + 10_000); index++) addEvent(index);
    });
  }
  runtime.close();
}
