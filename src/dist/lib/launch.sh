# How Java is started. The launcher of a checkout and that of the archive both read this file.
# shellcheck shell=bash

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "error: $1" >&2
  exit 3
}

# In the C locale, Java cannot read arguments or file names that are not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

given="${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-}"
# Less inlining halves the compiler's work, which on few cores is otherwise a seventh of a run's.
options=(-Xlog:disable -XX:-UsePerfData -XX:MaxInlineLevel=6 -XX:InlineSmallCode=1000 -XX:FreqInlineSize=150)
# Only what is truly hot is optimised, which saves a short run a fifth of its work and costs a long one nothing.
options+=(-XX:Tier4InvocationThreshold=60000 -XX:Tier4MinInvocationThreshold=20000 -XX:Tier4CompileThreshold=150000
  -XX:Tier4BackEdgeThreshold=400000)
[[ $given == *-XX:+Use*GC* ]] || options+=(-XX:+UseParallelGC)

# Takes an archive of classes, which more than halves the time that a command takes to start.
use_classes() {
  # JDK 17 crashes when it starts a flight recording over such an archive.
  if [[ -s $1 && $given != *FlightRecord* ]]; then
    options+=(-Xshare:auto -XX:SharedArchiveFile="$1")
  fi
}

launch() {
  read -ra extra <<<"${JAVA_OPTS:-}"
  exec "$java" "${options[@]}" ${extra[@]+"${extra[@]}"} "$@"
}

# Runs the demo from a jar with one more option, so that Java notes the classes which commands need.
train() {
  local home status=0
  home=$(mktemp -d)
  chmod 711 "$home"
  "$java" -XX:+UseParallelGC "$2" -jar "$1" demo --home "$home" </dev/null || status=$?
  rm -rf "$home"
  return "$status"
}
