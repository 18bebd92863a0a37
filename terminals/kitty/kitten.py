"""Runs inside kitty and returns, in one request, data that remote control needs many requests for or does not expose.

Usage: bell | list [screen|history ID...]
"""
import json


def main(args):
    """kitty requires this function, but never calls it for a kitten with no UI."""


def handle_result(args, answer, target_window_id, boss):
    if args[1] == 'bell':
        return boss.window_id_map[target_window_id].on_bell()
    include_history, captured_ids = args[2:3] == ['history'], args[3:]
    return json.dumps([
        describe_window(window, get_text(window, include_history) if str(window.id) in captured_ids else '')
        for window in boss.window_id_map.values()
    ])


handle_result.no_ui = True


def describe_window(window, text):
    return {
        'id': window.id,
        'pid': window.child.pid,
        'argv': window.child.argv,
        'title': window.child_title,
        'width': window.screen.columns,
        'height': window.screen.lines,
        'isBracketedPaste': window.screen.in_bracketed_paste_mode,
        'text': text,
    }


def get_text(window, include_history):
    # Without add_history, as_text returns the viewport, which shows old output while the user is scrolled back.
    add_history = include_history or window.screen.scrolled_by > 0
    return window.as_text(as_ansi=True, add_history=add_history, add_wrap_markers=True, add_cursor=True)
