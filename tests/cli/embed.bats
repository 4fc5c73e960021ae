#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The library as an embedder meets it: installed, and found with pkg-config.

load ../support/cli

setup_file() {
	export PREFIX=$BATS_FILE_TMPDIR/prefix
	export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig LD_LIBRARY_PATH=$PREFIX/lib
	# With DESTDIR, so that the system's linker cache is left alone.
	make -C "$SOURCE" install DESTDIR="$BATS_FILE_TMPDIR/stage" PREFIX="$PREFIX" >/dev/null
	mv "$BATS_FILE_TMPDIR/stage$PREFIX" "$PREFIX"
}

# compile COMPILER ARGUMENT...
compile() {
	# shellcheck disable=SC2046 # a list of words
	"$@" -Wall -Werror $(pkg-config --cflags --libs sbmon)
}

example() {
	compile cc -o "$1" "$PREFIX/share/doc/sbmon/examples/$1.c"
}

declared_calls() {
	cat "$PREFIX"/include/sbmon/*.h | cc -fpreprocessed -E -P - |
		grep -oE '\bsbmon_[a-z_0-9]+\(' | tr -d '(' | sort -u
}

@test "the installed command runs by itself" {
	run -1 grep libsbmon <(ldd "$PREFIX/bin/sbmon")
	same "$("$PREFIX/bin/sbmon" --version)" "sbmon $(pkg-config --modversion sbmon)"
	run -0 env -i "$PREFIX/bin/sbmon" -- /bin/true
	contains "$output" 'status 0'
}

@test "each header compiles alone, as C11 and as C++, and links from C++" {
	for header in "$PREFIX"/include/sbmon/*.h; do
		printf '#include <sbmon/%s>\n' "${header##*/}"{,} >use.c
		echo 'int main(void) { return 0; }' >>use.c
		compile cc -std=c11 -pedantic -Wextra use.c
		compile c++ -std=c++11 -pedantic -Wextra -x c++ use.c
	done
	{
		printf '#include "%s"\n' "$PREFIX"/include/sbmon/*.h
		declared_calls | sed 's/.*/auto *use_& = \&&;/'
		echo 'int main() { return !sbmon_version(); }'
	} >all.cc
	compile c++ all.cc
	./a.out
}

@test "the libraries export what the headers declare, and nothing else" {
	same "$(nm -gj --defined-only "$PREFIX/lib/libsbmon.a" | grep -v ':$' | grep . | sort)" \
		"$(declared_calls)"
	same "$(nm -Dj --defined-only "$PREFIX/lib/libsbmon.so" | sed -n 's/@@SBMON_.*//p' | sort)" \
		"$(declared_calls)"
	run -1 grep -v SBMON_ <(nm -Dj --defined-only "$PREFIX/lib/libsbmon.so")
	run -1 grep -rE '#include <(bpf|perf|event2)/' "$PREFIX/include"
}

@test "the library does not call what prints, exits or handles signals" {
	nm -Duj "$PREFIX/lib/libsbmon.so" | sed 's/@.*//' >imports
	grep -qx malloc imports
	run -1 grep -xE '(__)?v?printf(_chk)?|puts|perror|stdout|exit|abort|signal|sigaction|setlocale' imports
}

@test "each call and each subcommand has a man page" {
	for call in $(declared_calls); do
		grep -q "$call" "$PREFIX/share/man/man3/$call.3"
	done
	for subcommand in $(subcommands); do
		[[ $subcommand == watch ]] || test -s "$PREFIX/share/man/man1/sbmon-$subcommand.1"
	done
}

@test "each example compiles with pkg-config alone" {
	for file in "$SOURCE"/Documentation/examples/*.c; do
		example "$(basename "$file" .c)"
	done
}

@test "the watcher example sees a load" {
	example bpf-watch
	mkfifo keys
	background ./bpf-watch <>keys >out 2>err
	wait_until grep -q watching err
	actor "load=seen$$"
	echo >keys
	wait $!
	grep -E "^load [0-9]+ seen$$, by process [0-9]+$" out
}

@test "the recorder example counts, and writes a file that perf reads" {
	example mini-record
	run -0 ./mini-record data actor touch=5000 exit=3
	matches "${lines[0]}" '^process [0-9]+ ended with status 3$'
	matches "${lines[1]}" '^5[0-2][0-9]{2} page faults$'
	same "$(perf script -i data -F event | grep -c page-faults) page faults" "${lines[1]}"
}

@test "a program with its own libperf links with either library" {
	local tools=${KERNEL_SRC:-$SOURCE/build/kernel}/tools
	local libperf=("$BUILD"/libperf/*.o "$BUILD"/libperf/perf/*.o "$BUILD"/libperf/api/fd/*.o)

	# Its attr is the kernel tree's, which may be larger than the system's.
	# shellcheck disable=SC2046 # a list of words
	cc -c -isystem "$tools/lib/perf/include" -isystem "$tools/include/uapi" \
		$(pkg-config --cflags sbmon) "$SOURCE/tests/embed/own-libperf.c"
	compile cc -o shared own-libperf.o "${libperf[@]}" -lbpf
	# shellcheck disable=SC2046 # a list of words
	cc -o static own-libperf.o "${libperf[@]}" \
		$(pkg-config --static --libs sbmon | sed 's/-lsbmon/-l:libsbmon.a/')
	run -1 grep libsbmon <(ldd static)

	for program in shared static; do
		same "$(./$program)" $'status 1\nown counter counts\nown logger kept, with 0 lines'
	done
}

@test "the build hands the usual variables to each compiler and linker" {
	make -C "$SOURCE" -n O="$PWD/out" CC=/bin/gcc CFLAGS=-my-c CPPFLAGS=-my-cpp LDFLAGS=-my-ld \
		PREFIX=/my-prefix LIBDIR=/my-lib DESTDIR=/my-stage install | sed -z 's/\\\n//g' >plan
	grep -E '^/bin/gcc .*\s-c ' plan >compiles
	grep -E '^/bin/gcc .*\s-o \S*/(sbmon|libsbmon.so\S*) ' plan >links
	(($(wc -l <compiles) > 100))
	same "$(wc -l <links)" 2
	run -1 grep -v -e '-my-cpp .*-my-c ' compiles
	run -1 grep -v -e '-my-c .*-my-ld ' links
	run -1 grep -E '^(cc|gcc) ' plan
	grep -q '^install .* /my-stage/my-lib .*libsbmon.a' plan
	run -1 grep -vE '\s/my-stage/my-(prefix|lib)' <(grep -E '^(install|ln -sf \S+ /my)' plan)
}
