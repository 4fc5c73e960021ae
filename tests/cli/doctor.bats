#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only

load ../support/cli

@test "for root nothing fails" {
	run -0 sbmon doctor
	contains "$output" 'works   watch BPF programs'
	contains "$output" 'works   list loaded programs'
	contains "$output" 'works   stat: software events'
	contains "$output" 'works   record --off-cpu'
}

@test "an ordinary user is told what each feature lacks" {
	run -1 unprivileged sbmon doctor
	matches "$output" $'fails   watch BPF programs\n +no permission[^\n]*CAP_'
	matches "$output" $'fails   record --off-cpu\n +no permission[^\n]*CAP_'
}
