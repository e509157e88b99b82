# Sourced by the scripts in bin/, which set $home. Sets $java, its $options, $classpath and $cache.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "Backspool needs Java 17 or later, and cannot find $java. Set JAVA_HOME." >&2
  exit 1
fi

# A JVM decodes arguments and file names in the locale's charset. That is ASCII in the C locale, and also when any of
# the locales asked for is not installed, which `locale` reports.
case $(locale charmap 2>&1) in
  ANSI_X3.4-1968 | *ASCII | *locale:*)
    for name in C.UTF-8 en_US.UTF-8; do
      { export LC_ALL=$name; } 2>/dev/null
      [ "$(locale charmap 2>/dev/null || echo UTF-8)" = UTF-8 ] && break
    done
    ;;
esac

# Standard output is for data, so the JVM's own messages go to standard error.
options=(-XX:+DisplayVMOutputToStderr -Xlog:disable -Xlog:all=warning:stderr --enable-native-access=ALL-UNNAMED)
classpath="$home/lib/*${CLASSPATH:+:$CLASSPATH}"
cache=${BACKSPOOL_CACHE:-$home/cache}

# Prints the path of the class-data archive for this JVM and these jars. The JVM itself compares the jars' sizes and
# times, but a reproducible build gives every version one time, so their inodes and change times are in the name too.
class_archive() {
  local jvm sum
  jvm=$(command -v "$java")
  jvm=$(readlink -f -- "$jvm" 2>/dev/null || echo "$jvm")
  sum=$(set +f && ls -lLicn -- "$jvm" "$home"/lib/* 2>/dev/null | cksum)
  echo "$cache/classes-${sum%% *}.jsa"
}
