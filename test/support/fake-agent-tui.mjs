// Draws Claude Code's prompt, fires its hooks around an instant turn, and logs all its input.
// Only keystrokes can wake it. Like Codex, it treats an Enter soon after unbracketed text as a newline.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';

const [file] = process.argv.slice(2);
const appendLog = (kind, text) => appendFileSync(`${file}.log`, `${JSON.stringify({ kind, text })}\n`);
const separator = '─'.repeat(process.stdout.columns);
let view = 'idle';
let draft = '';
let typedAt = 0;
let isPasting = false;

function drawScreen() {
  const lines = draft.split('\n').map((line, index) => `${index ? '  ' : '❯\u00a0'}${line}`);
  const footer = view === 'busy' ? '  esc to interrupt' : '  ? for shortcuts';
  const dialog = [
    separator,
    ' Bash command',
    ' Do you want to proceed?',
    ' ❯ 1. Yes',
    '   2. No',
    '',
    ' Esc to cancel',
  ];
  const rows = view === 'dialog' ? dialog : ['', separator, ...lines, separator, footer];
  const cursor = view === 'dialog' ? '' : `\x1b[${lines.length + 2};${lines.at(-1).length + 1}H`;
  process.stdout.write(`\x1b[H\x1b[2J${rows.join('\r\n')}${cursor}`);
}

function fireHook(hook_event_name, fields) {
  if (process.env.FAKE_AGENT_NO_HOOKS) return {};
  const session = { session_id: `conversation-of-${process.env.HCOM_INSTANCE_NAME}`, cwd: process.cwd() };
  const input = JSON.stringify({ ...session, transcript_path: `${file}.jsonl`, hook_event_name, ...fields });
  const reply = JSON.parse(execFileSync('hcom', ['hook', 'claude'], { input, encoding: 'utf8' }) || '{}');
  const context = reply.hookSpecificOutput?.additionalContext;
  if (context) appendLog('context', context);
  return { context, isBlocked: reply.continue === false };
}

/** Simulates an event between a paste and its Enter: the user types, a dialog opens, or the CLI lags for 500 ms. */
function simulateInterference() {
  if (process.env.FAKE_AGENT_AFTER_PASTE === 'typing') draft += 'my words';
  if (process.env.FAKE_AGENT_AFTER_PASTE === 'dialog') view = 'dialog';
  if (process.env.FAKE_AGENT_AFTER_PASTE === 'lag') typedAt = performance.now() + 380;
}

function submitPrompt() {
  const prompt = draft;
  draft = '';
  drawScreen();
  appendLog('prompt', prompt);
  if (process.env.FAKE_AGENT_DROPS_PROMPTS) return;
  if (fireHook('UserPromptSubmit', { prompt }).isBlocked) return;
  while (fireHook('Stop', { stop_hook_active: false }).context);
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (keys) => {
  appendLog('keys', keys);
  // Editing keys are logged, but not simulated.
  if (view === 'dialog' || keys.startsWith('\x1b[H')) return;
  for (const key of keys.replaceAll('\x1b[200~', '\x02').replaceAll('\x1b[201~', '\x01')) {
    if (key === '\x02' || key === '\x01') isPasting = key === '\x02';
    else if (key === '\x15') draft = '';
    else if (key === '\r' && !isPasting && performance.now() - typedAt > 120) submitPrompt();
    else {
      draft += key === '\r' ? '\n' : key;
      if (!isPasting) typedAt = performance.now();
    }
  }
  if (keys.includes('\x1b[201~')) simulateInterference();
  drawScreen();
});

setInterval(() => {
  const requestedView = (existsSync(`${file}.view`) && readFileSync(`${file}.view`, 'utf8')) || view;
  if (requestedView === view) return;
  view = requestedView;
  drawScreen();
  appendLog('view', view);
}, 20);

process.stdout.write('\x1b[?2004h');
drawScreen();
fireHook('SessionStart', { source: 'startup' });
