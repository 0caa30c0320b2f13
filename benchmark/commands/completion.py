"""`bench completion`. click's own scripts break at the commas and `=` in lists of trackers and datasets."""

import click
from click.shell_completion import ShellComplete, split_arg_string

CURSOR = "\0"
# Each asks for the candidates of the line up to the cursor, and offers files where there are none.
SCRIPTS = {
    "bash": """\
_bench() {
    local IFS=$'\\n' word
    for word in $(bench completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null); do
        COMPREPLY+=("${word// /\\\\ }")
    done
    [[ ${COMPREPLY-} != *= ]] || compopt -o nospace 2>/dev/null # macOS's bash lacks it
}
complete -o default -F _bench bench""",
    "zsh": """\
_bench() {
    local -a found=(${(f)"$(bench completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
    if (( $#found )); then
        compset -P 1 '--*='
        compadd -S '' -- ${(M)found:#*=}
        compadd -- ${found:#*=}
    else
        compset -P '*[=,]'
        _files
    fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
compdef _bench bench""",
    "fish": """\
function __bench
    set -l found (bench completion fish --line=(commandline -cp) 2>/dev/null)
    set -l option (string match -r -- '^--[^=]*=' (commandline -ct))
    if set -q found[1]
        printf '%s\\n' "$option"$found
    else
        complete -C "__bench_files $(commandline -ct)"
    end
end
complete --command bench --no-files --arguments '(__bench)'""",
}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(SCRIPTS)))
@click.option("--line", hidden=True)
@click.pass_context
def command(context: click.Context, shell: str, line: str | None) -> None:
    """Print the script that makes Tab complete commands, options, trackers, datasets and protocols.

    \b
    Examples:
      bench completion bash >> ~/.bashrc
      bench completion zsh >> ~/.zshrc
      bench completion fish > ~/.config/fish/completions/bench.fish
    """
    if line is None:
        click.echo(SCRIPTS[shell])
        return
    _, *words, typed = split_arg_string(line + CURSOR)
    completer = ShellComplete(context.find_root().command, {}, "bench", "")
    for item in completer.get_completions(words, typed.removesuffix(CURSOR)):
        if item.type == "plain":
            click.echo(item.value)
