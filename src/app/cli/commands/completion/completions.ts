import { HcomError } from '../../../../lib/errors.ts';
import { createChoiceParser, parseOperand } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

// Each script calls `hcom complete` and falls back to file names. bash splits words at `@`, `:` and `=`, so its script
// splits the line itself, and strips from each candidate the prefix that bash treats as a previous word.
const scripts: Readonly<Record<string, string>> = {
  bash: `_hcom() {
  local line=\${COMP_LINE:0:COMP_POINT} words word prefix candidate
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  word=\${words[\${#words[@]} - 1]}
  prefix=\${word%"$2"}
  COMPREPLY=()
  while IFS=$'\\t' read -r candidate _; do
    COMPREPLY+=("\${candidate#"$prefix"}")
  done < <(hcom complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _hcom hcom
`,
  zsh: `#compdef hcom
_hcom() {
  local line
  local -a candidates
  for line in \${(f)"$(hcom complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"}; do
    candidates+=("\${\${line//:/\\\\:}/$'\\t'/:}")
  done
  _describe hcom candidates || _files
}
if [[ $funcstack[1] == _hcom ]]; then _hcom "$@"; else compdef _hcom hcom; fi
`,
  fish: `function __hcom_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l candidates (hcom complete -- $words[2..] "$word" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\\n' $candidates
    else
        __fish_complete_path "$word"
    end
end
complete -c hcom -f -a '(__hcom_complete)'
`,
};

export const command: Command = {
  usage: ['completions bash|zsh|fish'],
  summary: "Print a shell's completion of commands, options, and live names and tags",
  examples: [
    'eval "$(hcom completions bash)"    # in ~/.bashrc',
    'eval "$(hcom completions zsh)"     # in ~/.zshrc, after compinit',
    'hcom completions fish > ~/.config/fish/completions/hcom.fish',
  ],
  maxOperands: 1,

  run({ writeStdout }, { operands: [shell] }) {
    if (shell === undefined) throw new HcomError('specify the shell: bash, zsh or fish.');
    writeStdout(scripts[parseOperand(shell, createChoiceParser(...Object.keys(scripts)))] ?? '');
    return 0;
  },
};
