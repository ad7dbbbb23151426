# Reads the command's --help and writes its manual page and its bash and zsh completions, to the
# files named by the variables man, bash and zsh. Options are thus defined once, in the command.

function roff(text) {
  gsub(/\\/, "&e", text)
  gsub(/-/, "\\-", text)
  return "\\&" text
}

# The description of a NAME value lists its choices: "[Anything: ]a (aside), b or c[. Anything]".
function choices(text,    items, count, i, words) {
  gsub(/ \([^)]*\)| \[[^]]*\]/, "", text)
  sub(/^[^:]*: /, "", text)
  sub(/\. .*/, "", text)
  count = split(text, items, /, | or /)
  for (i = 1; i <= count; i++) if (items[i] ~ /^[a-z][a-z0-9-]*$/) words = words " " items[i]
  return substr(words, 2)
}

function add_option(usage, description,    words, names, count, form, values, action, i) {
  # CLI11 puts "Needs: ..." and "Excludes: ..." after the value's form.
  form = split(usage, words, " ") > 1 && words[2] !~ /:$/ ? words[2] : ""
  values = choices(description)
  if (match(usage, /(Needs|Excludes): .*/)) description = description ". " substr(usage, RSTART)
  count = split(words[1], names, ",")

  printf ".TP\n" > man
  for (i = 1; i <= count; i++) printf "%s\\fB%s\\fR", (i > 1 ? ", " : ""), roff(names[i]) > man
  printf " \\fI%s\\fR\n%s\n", roff(form), roff(description) > man

  if (form == "FILE") action = ":FILE:_files"
  else if (form == "NAME") action = ":NAME:(" values ")"
  else if (form != "") action = ":" form ": "
  for (i = 1; i <= count; i++) {
    options = options " " names[i]
    if (form == "NAME") cases = cases "    " names[i] ") words='" values "' ;;\n"
    else if (form != "") cases = cases "    " names[i] ") return ;;\n"
  }

  gsub(/\[/, "(", description)
  gsub(/\]/, ")", description)
  gsub(/'/, "'\"'\"'", description)
  for (i = 1; i <= count; i++) printf " \\\n  '%s[%s]%s'", names[i], description, action > zsh
}

NR == 1 {
  print ".TH WFA.AFFINE.GPU 1 \"\" \"wavetile " version "\" \"User Commands\"" > man
  print ".SH NAME\nwfa.affine.gpu \\- " summary > man
  introduction = roff($0)
  printf "#compdef wfa.affine.gpu\n_arguments" > zsh
  next
}

sub(/^Usage: /, "") { print ".SH SYNOPSIS\n" roff($0) "\n.SH DESCRIPTION\n" introduction > man; next }

/^Examples:$/ { in_footer = 1; print ".SH EXAMPLES" > man; next }
in_footer && sub(/^  +/, "") { print ".PP\n" roff($0) > man; next }
in_footer && sub(/^Exit codes: /, "") { print ".SH EXIT STATUS" > man }
in_footer && NF { print roff($0) > man; next }

/^Options:$/ { print ".SH OPTIONS" > man; next }
/^[A-Z]/ && sub(/:$/, "") { print ".SS " roff($0) > man; next }

# A description follows two spaces, or is on the next line.
/^ +-/ {
  sub(/^ +/, "")
  usage = $0
  if (!sub(/  .*/, "", usage)) getline
  else $0 = substr($0, length(usage) + 1)
  sub(/^ +/, "")
  add_option(usage, $0)
}

END {
  print ".SH SEE ALSO\nThe full manual is in share/doc/wavetile." > man
  print "" > zsh
  print "_wfa_affine_gpu() {\n  local words\n  case $3 in\n" cases "    *) words='" options "' ;;" > bash
  print "  esac\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}" > bash
  print "complete -o default -F _wfa_affine_gpu wfa.affine.gpu" > bash
}
