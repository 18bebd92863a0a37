import { startJoinedAgentMonitor } from '../../core/lifecycle/joined-agent-monitor.ts';
import { startAgentMonitor } from '../../core/lifecycle/monitor.ts';
import { startDeliveryTimers } from '../../core/messaging/delivery-timers.ts';
import type { Service } from '../../core/runtime/service.ts';
import { startWakeService } from '../../core/wake/wake-service.ts';
import { startArchiveService } from '../../features/archive/archive-service.ts';
import { startAlertService } from '../../features/notifications/alerts.ts';
import { startPaneLabelService } from '../../features/notifications/pane-labels.ts';
import { startSpawnNoticeService } from '../../features/notifications/spawn-notices.ts';
import { startRelayService } from '../../features/relay/service.ts';
import { startSubscriptionService } from '../../features/subscriptions/subscription-service.ts';
import { startUserHookService } from '../../features/user-hooks/service.ts';

export const daemonServices: readonly Service[] = [
  // The wake service runs first, because its latency is the message delivery latency.
  startWakeService,
  startRelayService,
  startAgentMonitor,
  startDeliveryTimers,
  startSubscriptionService,
  startSpawnNoticeService,
  startArchiveService,
  startPaneLabelService,
  startAlertService,
  startJoinedAgentMonitor,
  startUserHookService,
];
