#compdef flowbench
_flowbench() {
  local flags actions
  local -a summaries=(
@COMMANDS@
  )
  case $words[2] in
@CASES@
  esac
  if ((CURRENT == 2)); then _describe command summaries
  elif [[ $PREFIX == -* ]]; then compadd -- $=flags
  elif ((CURRENT == 3)) && [[ -n $actions ]]; then compadd -- $=actions
  else _files
  fi
}
if [[ $funcstack[1] == _flowbench ]]; then _flowbench "$@"; else compdef _flowbench flowbench; fi
