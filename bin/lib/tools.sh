# Sourced by the scripts in bin/ that run a development tool, from the top of the checkout.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# tool_classpath PROFILE
# Prints the class path of a tool that config/tools/pom.xml names.
tool_classpath() {
  local file=$PWD/target/$1.classpath
  if [ ! "$file" -nt config/tools/pom.xml ]; then
    mvn -q -B -Dquick -f config/tools/pom.xml -P"$1" dependency:build-classpath \
      -DincludeScope=runtime -Dmdep.outputFile="$file" -Dmdep.regenerateFile >&2 || return
  fi
  cat "$file"
}
