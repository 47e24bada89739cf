package acceptance

// operation covers what an operator does.
func operation(sh shell) {
	sh.prove("c", "1 < 2", "decide")
	sh.json("doctor").is("healthy", "true")
	reader := sh.agent("reader")
	defer reader.close()
	if reader.call("verify", "status", fields{"ref": "c"}).field("reasons") != sh.status("c").field("reasons") {
		failf("MCP and the CLI give different reasons")
	}
	reader.close()
	sh.observe("MCP and the CLI give the same status")
	sh.exits(2, "status", "nobody", "--json").is("error.code", "not_found").is("error.retryable", "false").says(`"remedy"`)
	log := reply{sh: sh, line: "the daemon's log", stdout: sh.read(".mcl/log.jsonl")}
	log.says(`"operation":"check"`).omits("decide")

	sh.run("backup", "saved")
	sh.removeStore()
	sh.run("restore", "saved", ".")
	sh.status("c").is("research", "proved")
	sh.json("migrate").is("to", sh.json("version").field("format"))
	sh.write("saved/.mcl/format", "999\n")
	sh.exits(2, "-C", "saved", "migrate").says("newer_store")
}

// curriculum covers the parts of pedagogy that no pilot does.
func curriculum(sh shell) {
	sh.run("add", "c", "Primes go on for ever.", "--license", openLicense)
	sh.write("unit.md", "Why do the primes never run out?\n")
	for _, kind := range []string{"explanation", "example", "counterexample", "misconception", "exercise", "mastery_check", "frontier_note"} {
		sh.run("pedagogy", "propose", kind, "unit.md", "--kind", kind, "--title", kind, "--target", "c", "--audience", "school",
			"--objective", "Say why.", "--ground", "c", "--crosswalk", "MSC2020 11A41 https://msc2020.org CC-BY-NC-SA-4.0")
	}
	sh.json("stats").is("entities.unit", "7")
	sh.json("show", "frontier_note").is("body.crosswalks.0.source", "https://msc2020.org").is("body.crosswalks.0.license", "CC-BY-NC-SA-4.0")
}
