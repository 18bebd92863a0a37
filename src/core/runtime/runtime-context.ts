import { join } from 'node:path';
import type { Attachment } from '../../store/messages.ts';
import { Store } from '../../store/store.ts';
import { ChangeNotifier } from './change-notifier.ts';

type AttachmentListener = (runtime: RuntimeContext, messageId: number, attachments: readonly Attachment[]) => void;

import { Config } from './config/config.ts';
import type { Paths } from './paths.ts';

/** The database, config and change notifier of one state directory. Every use case takes one. */
export class RuntimeContext {
  readonly paths: Paths;
  readonly store: Store;
  readonly changeNotifier: ChangeNotifier;
  readonly config: Config;

  /** Called in the transaction that stores a message with attachments. If it throws, nothing is sent. */
  readonly onAttachmentsSent: AttachmentListener | undefined;

  constructor(paths: Paths, onAttachmentsSent?: AttachmentListener) {
    this.onAttachmentsSent = onAttachmentsSent;
    this.paths = paths;
    this.store = new Store(paths.database, () => this.changeNotifier.notify());
    this.changeNotifier = new ChangeNotifier(join(paths.state, 'bell'), () => this.store.getDataVersion());
    this.config = new Config(paths);
  }

  close(): void {
    this.changeNotifier.close();
    this.store.close();
  }
}
