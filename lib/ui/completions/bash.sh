_flowbench() {
  local word=${COMP_WORDS[COMP_CWORD]} flags= actions= choices=
  case ${COMP_WORDS[1]} in
@CASES@
  esac
  if ((COMP_CWORD == 1)); then choices='@COMMANDS@ --help --version'
  elif [[ $word == -* ]]; then choices=$flags
  elif ((COMP_CWORD == 2)); then choices=$actions
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _flowbench flowbench
