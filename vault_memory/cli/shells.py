"""The scripts that connect each shell to click's completion.

Click's own scripts leave a space in a name unquoted in bash, cut a name at its comma in fish, and end the word after
a folder.
"""

import os

from click.shell_completion import (
    BashComplete,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
    split_arg_string,
)


class _Bash(BashComplete):
    source_template = """\
%(complete_func)s() {
    local type value
    COMPREPLY=()
    while IFS= read -r value; do
        type=${value%%%%,*}
        case $type in
            dir) compopt -o dirnames ;;
            file) compopt -o default ;;
            plain) COMPREPLY+=("${value#*,}") ;;
        esac
    done < <(COMP_WORDS="${COMP_LINE:0:COMP_POINT}" COMP_CWORD="$2" \
        %(complete_var)s=bash_complete %(prog_name)s 2>/dev/null)
    [[ ${COMPREPLY[0]-} == */ ]] && compopt -o nospace
    return 0
}
complete -F %(complete_func)s %(prog_name)s
"""

    def source(self) -> str:
        """Unlike click's script, this one needs no check of bash's version."""
        return ShellComplete.source(self)

    def get_completion_args(self) -> tuple[list[str], str]:
        """Splits the line up to the cursor itself, since bash's own words are also split at `=` and `:`."""
        *words, typed = split_arg_string(os.environ["COMP_WORDS"] + "\0")
        return words[1:], typed.removesuffix("\0")

    def complete(self) -> str:
        """Bash replaces only what follows the last `=`, `:` or open quote, and inserts the answer as it is."""
        words, typed = self.get_completion_args()
        line, replaced = os.environ["COMP_WORDS"], os.environ["COMP_CWORD"]
        quote = line[: len(line) - len(replaced)][-1:]
        quote = quote if quote in ("'", '"') else ""
        whole = typed.partition("=")[2] if typed.startswith("-") and "=" in typed else typed
        kept = max(0, len(whole) - len("".join(split_arg_string(quote + replaced))))
        items = self.get_completions(words, typed)
        return "\n".join(f"{item.type},{_quoted(item.value[kept:], quote)}" for item in items)


def _quoted(text: str, quote: str) -> str:
    """Escapes the text for bash, to stand after this open quote or after none."""
    if quote == "'":
        return text.replace("'", "'\\''")
    if quote == '"':
        return "".join(f"\\{one}" if one in '"$`\\' else '"\\!"' if one == "!" else one for one in text)
    return "".join(f"\\{one}" if one.isascii() and not (one.isalnum() or one in "/-_.,+") else one for one in text)


class _Zsh(ZshComplete):
    source_template = """\
#compdef %(prog_name)s
%(complete_func)s() {
    local type value about
    local -a response described plain folders
    response=("${(@f)$(COMP_WORDS="${words[1,CURRENT]}" COMP_CWORD=$((CURRENT-1)) \
        %(complete_var)s=zsh_complete %(prog_name)s 2>/dev/null)}")
    [[ $PREFIX == --*=* ]] && compset -P 1 '*='
    for type value about in $response; do
        if [[ $type == dir ]]; then _path_files -/
        elif [[ $type == file ]]; then _path_files -f
        elif [[ $about != _ ]]; then described+=("$value:$about")
        elif [[ $value == */ ]]; then folders+=("$value")
        else plain+=("$value")
        fi
    done
    (( $#described )) && _describe -V unsorted described
    compadd -M 'm:{[:lower:][:upper:]}={[:upper:][:lower:]}' -S '' -a folders
    compadd -M 'm:{[:lower:][:upper:]}={[:upper:][:lower:]}' -a plain
    (( compstate[nmatches] ))
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    %(complete_func)s "$@"
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
    compdef %(complete_func)s %(prog_name)s
fi
"""


class _Fish(FishComplete):
    source_template = """\
function %(complete_func)s
    set -l line (commandline -cp | string collect)
    set -l typed (commandline -ct | string collect)
    set -l option (string match -r -- '^--[^=]+=' "$typed")
    for item in (COMP_WORDS="$line" COMP_CWORD="$typed" %(complete_var)s=fish_complete %(prog_name)s 2>/dev/null)
        set -l parts (string split -m 1 , -- $item)
        switch $parts[1]
            case dir
                __fish_complete_directories $parts[2]
            case file
                __fish_complete_path $parts[2]
            case plain
                printf '%%s\\n' $parts[2]
        end | string replace -r -- '^' "$option"
    end
end
complete --no-files --command %(prog_name)s --arguments '(%(complete_func)s)'
"""


SHELLS: dict[str, type[ShellComplete]] = {"bash": _Bash, "zsh": _Zsh, "fish": _Fish}


def register_shells() -> None:
    for shell in SHELLS.values():
        add_completion_class(shell)
