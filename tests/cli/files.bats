#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What the commands do to the user's files, and who can read what they write.

load ../support/cli
cap_memory

NOBODY=65534

as_nobody() {
	setpriv --reuid $NOBODY --regid $NOBODY --clear-groups "$@"
}

@test "a run that fails to start replaces no file" {
	for command in 'record -o file' '--save file' 'stat --save file' 'stat -o file' '-o file'; do
		echo new >file
		echo old >file.old
		for _ in 1 2; do
			# shellcheck disable=SC2086 # it has several words
			run -127 sbmon $command -- no-such-command
		done
		same "$command: $(cat file file.old | xargs), $(find . -name '*file*' -o -name '.sbmon*' | wc -l)" \
			"$command: new old, 2"
	done
	run -127 sbmon record -o absent -- no-such-command
	test ! -e absent
}

@test "a dump that cannot be kept is found out before the command runs" {
	echo old >file
	mkdir file.old
	refused 1 'cannot keep file as file.old' sbmon record -o file -- touch ran
	test ! -e ran
}

@test "a run that starts replaces all of its output file" {
	sbmon record -q --off-cpu -o dump -- sleep 0.01
	for command in 'stat -o file -- true' '-o file -- true' '-q -o file -- true' 'replay dump -o file' \
		'report -i dump -o file'; do
		yes stale | head -n 100000 >file
		# shellcheck disable=SC2086 # it has several words
		sbmon $command
		run -1 grep -a stale file
	done
}

@test "root writes through no link of another user" {
	sbmon record -q --off-cpu -o dump -- sleep 0.01
	mkdir -m 777 shared
	mkdir private
	echo precious >private/victim
	ln -s ../private/victim shared/file
	ln -s ../private shared/folder
	ln -s shared/file ours
	chown -h $NOBODY shared/file shared/folder
	ln private/victim shared/hard

	for path in shared/file shared/folder/victim "$PWD/shared//folder/./victim" ours shared/hard; do
		refused 1 "another user's" sbmon stat -o "$path" -- true
		refused 1 "another user's" sbmon stat --append -o "$path" -- true
		refused 1 "another user's" sbmon -o "$path" -- true
		refused 1 "another user's" sbmon report -i dump -o "$path"
		refused 1 "another user's" sbmon replay dump -o "$path"
	done
	refused 1 "another user's" sbmon record -o shared/folder/victim -- true
	same "$(ls private): $(cat private/victim)" 'victim: precious'
}

@test "the links of root, of sudo's user and of /proc are followed" {
	mkdir real
	ln -s real folder
	ln -s folder/out link
	sbmon stat -o link -- true
	grep -q task-clock real/out
	chown -h $NOBODY folder
	rm real/out
	SUDO_UID=$NOBODY sbmon stat -o link -- true
	grep -q task-clock real/out
	contains "$(sbmon stat -o /dev/stdout -- true)" task-clock
	contains "$(sbmon stat -o /dev/fd/5 -- true 5>&1)" task-clock
	ln -s loop loop
	refused 1 'levels of symbolic links' sbmon stat -o loop -- true
}

@test "sudo's user can read what the run wrote, and no other user can" {
	chmod 755 .
	SUDO_UID=$NOBODY sbmon --args -o log --save dump -- true secret
	as_nobody grep -qa secret dump
	as_nobody grep -q secret log
	same "$(stat -c %u dump)" 0
	touch earlier
	SUDO_UID=$NOBODY sbmon --args -o earlier -- true secret
	SUDO_UID=$NOBODY sbmon replay dump -o replayed
	same "$(as_nobody grep -l secret earlier replayed | xargs)" 'earlier replayed'
	for file in dump log earlier replayed; do
		run -1 setpriv --reuid 1 --regid 0 --clear-groups cat $file
	done
}

@test "only --args puts arguments into a file, which is then private" {
	umask 022
	for command in '--save file' 'record -o file' 'stat --save file' 'stat -o file' '-o file'; do
		# shellcheck disable=SC2086 # it has several words
		sbmon $command -- true --password=hunter2
		run -1 grep -a hunter2 file
	done
	sbmon --args -o file --save dump -- true --password=hunter2
	sbmon replay dump -o replayed
	same "$(grep -c hunter2 file replayed | xargs)" 'file:1 replayed:1'
	same "$(stat -c %a file replayed | xargs)" '600 600'
}

@test "a name in CSV opens neither a quote nor a formula" {
	sbmon stat -x, -o out -e task-clock --per-process -- actor \
		'fork [ name="a ] fork [ name==1+2 ] fork [ name=@b ] fork [ name=+c ] fork [ name=-d ] join'
	same "$(grep -oE '^\\x..[^-]*' out | sort | xargs -d '\n')" '\x22a \x2bc \x2dd \x3d1+2 \x40b'
}
