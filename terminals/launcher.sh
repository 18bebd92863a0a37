#!/usr/bin/env bash
# Execs the program described by a launch file.
# Usage: bash -p launcher.sh FILE NAME...   (NAME: a variable to keep from the pane's environment)
#
# FILE holds NUL-terminated records, each prefixed with a type: d working directory, e environment variable,
# a program argument, s argument of the pane setup command, v setup argument taken from
# the pane's variable of that name.
# No record is evaluated, and a variable appears on a command line only if bash cannot export its name.

if [[ $1 != --clean ]]; then
  file=$1 kept=()
  shift
  for name; do
    [[ ${!name+set} ]] && kept+=("$name=${!name}")
  done
  # Re-executing with -c is the only way to drop every variable inherited from the terminal's server.
  exec -c "$BASH" -p "$0" --clean "$file" "${kept[@]}"
fi

file=$2
shift 2
(($#)) && export "${@?}"
variables=() argv=() setup=()
while IFS= read -r -d '' record; do
  case $record in
    d*) directory=${record:1} ;;
    e*) variables+=("${record:1}") ;;
    a*) argv+=("${record:1}") ;;
    s*) setup+=("${record:1}") ;;
    v*) name=${record:1} && setup+=("${!name}") ;;
  esac
done <"$file" || exit
# An empty FILE.pid means that the caller is waiting for the pid and will delete both files, which saves an rm process.
if [[ -e $file.pid ]]; then : >"$file"; else command -p rm -f -- "$file"; fi

if ((${#setup[@]})); then
  "${setup[@]}" || exit
fi
[[ -e $file.pid ]] && echo "$$" >"$file.pid"

cd -- "$directory" || exit
unset OLDPWD
# The program's variables may have the same names as this script's.
set -- "${#variables[@]}" "${variables[@]}" "${argv[@]}"
unset variables argv setup
export PWD "${@:2:$1}" 2>/dev/null
exec "${@:$1+2}"
