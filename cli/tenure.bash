# Bash completion for tenure(1). Where it offers nothing, Bash completes file names.
# shellcheck shell=bash

_tenure() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    if ((COMP_CWORD == 1)); then
        choices='import dump sql load watch set rm patch schema stat du check gc compact backup convert salvage'
        choices+=' encrypt decrypt rekey replicate restore generations diff'
        [[ $word == -* ]] && choices='--help --version'
    elif [[ $word == -* ]]; then
        case ${COMP_WORDS[1]} in
            import) choices='--schema --force' ;;
            backup | encrypt | decrypt) choices='--force' ;;
            rekey) choices='--new-key-file --new-passphrase-file --force' ;;
            convert) choices='--schema --drop --rename --force' ;;
            dump) choices='--indent --lines --times' ;;
            sql) choices='--attach --table --csv --json --lines' ;;
            load) choices='--key --query --skip --replace --csv --lines --separator --decimal-comma --decimal-point --wait' ;;
            watch) choices='--initial' ;;
            set | rm | patch) choices='--wait' ;;
            compact) choices='--wait --json' ;;
            schema) choices='--diff --json' ;;
            du) choices='--depth --top --json' ;;
            gc) choices='--dry-run --wait --json' ;;
            salvage) choices='--schema --force --json' ;;
            stat | check) choices='--json' ;;
            replicate) choices='--once --interval --keep --max-growth --afresh --quiet --json' ;;
            restore) choices='--at --generation --follow --interval --force --quiet --json' ;;
            generations) choices='--verify --json' ;;
        esac
        case ${COMP_WORDS[1]} in
            replicate | restore | generations) choices+=' --endpoint --region --access-key-id --secret-key-file' ;;
        esac
        [[ ${COMP_WORDS[1]} == replicate || ${COMP_WORDS[1]} == restore ]] || choices+=' --key-file --passphrase-file'
        choices+=' --help'
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tenure tenure
