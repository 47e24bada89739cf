package acceptance

// pilotA refutes a false claim, repairs it, teaches it and exports it. An agent proposes; the user reviews.
func pilotA(sh shell) {
	sh.unpack("a")
	sh.start()
	proposer := sh.agent("proposer")
	defer proposer.close()
	proposer.call("source", "propose", fields{"ref": "sheet", "title": "An exercise sheet", "text": "All primes are odd.", "license": "CC-BY-4.0"})
	proposer.call("claim", "propose", fields{
		"ref": "prime-odd", "text": "Every prime number is odd.", "type": "universal", "source": "sheet", "license": "CC-BY-4.0",
	})
	sh.run("add", "prime-odd", "--normalization", `"All primes" is read as every prime natural number.`)
	proposer.call("formalization", "propose", fields{"ref": "prime-odd", "lean": sh.read("Statement.lean")})
	sh.json("verify", "search", "prime-odd").is("witness", "2")
	sh.status("prime-odd").is("verification", "kernel_verified").is("research", "active")
	sh.accept("prime-odd").is("research", "disproved")

	const repaired = "prime-odd-repaired"
	sh.run("claim", "repair", "prime-odd", repaired, "Every prime number other than $2$ is odd.", "--lean", "Repaired.lean", "--operation", "exclude_boundary_case")
	sh.accept(repaired).is("fidelity", "verified")
	proposer.call("verify", "check", fields{"ref": repaired, "proof": sh.read("RepairedAttempt.lean")}).is("verdict", "rejected")
	proposer.call("verify", "check", fields{"ref": repaired, "proof": sh.read("RepairedProof.lean")}).is("research", "proved")
	proposer.call("query", "failure_search", fields{"ref": repaired}).says("omega")
	sh.run("formalization", "propose", repaired, "--lean", "Misread.lean", "--variant", "misread")
	sh.run("review", repaired+"/misread", "--reject", "--notes", "It assumes what it should prove.", "--key", "reviewer")
	sh.status(repaired).is("research", "proved").is("statements.1.fidelity", "rejected")

	sh.run("pedagogy", "import", "lessons")
	sh.run("pedagogy", "validate")
	sh.run("list", "--kind", "unit").says("why-other-primes-are-odd").says("two-is-prime").says("many-cases-prove-it").says("find-the-exception")
	proposer.call("pedagogy", "path", fields{"ref": repaired}).says("what-is-a-prime")
	sh.json("pedagogy", "answer", "only-even-prime", "ExerciseAnswer.lean").is("verdict", "accepted")
	proposer.close()

	sh.release()
	for _, family := range []string{"counterexample", "proof_generation", "proof_repair"} {
		sh.scores(family)
	}
}

// pilotB proves a textbook theorem twice, promotes a lemma that a second agent reuses, and teaches it.
func pilotB(sh shell) {
	sh.unpack("b")
	sh.start()
	sh.run("source", "add", "folklore", "A classical identity", "--type", "textbook", "--license", "CC-BY-4.0")
	sh.run("concept", "add", "odd-number", "A natural number of the form 2k + 1.", "--license", "CC-BY-4.0")
	sh.run("add", "odd-sum", `The first $n$ odd numbers add up to a square: $$1 + 3 + \cdots + (2n-1) = n^2.$$`,
		"--source", "folklore", "--concept", "odd-number", "--lean", "Statement.lean", "--license", "CC-BY-4.0", "--campaign", "first")
	first := sh.agent("first")
	defer first.close()
	first.call("verify", "check", fields{"ref": "odd-sum", "proof": sh.read("ByInduction.lean")}).is("verdict", "accepted")
	run := first.call("research", "start", fields{"ref": "odd-sum"}).field("run")
	first.call("research", "submit", fields{"run": run, "step": "decompose", "proof": sh.read("Sketch.lean")}).is("outcome", "decomposed")
	first.call("research", "submit", fields{"run": run, "obligation": "o1", "by": "intro k; grind"}).is("outcome", "obligation_checked")
	first.call("research", "submit", fields{"run": run, "obligation": "o2", "by": "intros; rfl"}).is("outcome", "proof_checked")
	first.call("research", "promote", fields{
		"run": run, "obligation": "o1", "name": "square-step", "text": "A square and the next odd number make the next square.",
		"reason": "It is the step of any induction over squares.",
	})
	sh.accept("odd-sum").is("research", "proved")
	sh.status("odd-sum").is("statements.0.results.1.standing", "counts")
	sh.run("verify", "replay", run)

	sh.run("add", "squares-grow", "Each square is less than the next.", "--lean", "SquaresGrow.lean", "--license", "CC-BY-4.0", "--campaign", "second")
	second := sh.agent("second")
	defer second.close()
	second.call("query", "search", fields{"query": "next odd number square"}).says("square-step")
	run = second.call("research", "lease", fields{"campaign": "second"}).field("run")
	second.call("research", "submit", fields{"run": run, "uses": []string{"square-step"}, "by": "have := square_step n; omega"}).is("outcome", "proof_checked")
	sh.run("graph", "rdeps", "square-step").says("odd-sum").says("squares-grow")
	if once := sh.json("context", "odd-sum").says(`"cid"`); once.stdout != sh.json("context", "odd-sum").stdout {
		failf("one store gave two contexts")
	}

	sh.run("add", "progression-sum", "The sum of an arithmetic progression.", "--lean", "Progression.lean", "--license", "CC-BY-4.0")
	sh.run("check", "progression-sum", "ProgressionProof.lean")
	sh.run("claim", "relate", "progression-sum", "generalizes", "odd-sum")
	sh.run("pedagogy", "import", "lessons")
	sh.run("pedagogy", "validate")
	sh.run("pedagogy", "path", "odd-sum").says("odd-sum-by-induction")
	sh.json("pedagogy", "answer", "even-sum", "ExerciseAnswer.lean").is("verdict", "accepted")
	first.close()
	second.close()

	sh.release()
	sh.scores("proof_generation")
}

const (
	bhTheorem  = "GaussianBHCounterexample"
	bhHeadline = "For the correlated two-sided Gaussian model of 100N tests, at level 1/100, the false discovery rate of the " +
		"Benjamini–Hochberg procedure exceeds 13/1250 for all large N."
)

// recordBHSources records only bibliographic facts, which is what their licences here cover.
func recordBHSources(sh shell) {
	sh.run("source", "add", "bh-paper", "The Benjamini–Hochberg Procedure Can Fail to Control the FDR for Correlated Two-Sided Gaussian Tests",
		"--type", "paper", "--author", "Edgar Dobriban", "--locator", "arXiv:2607.12208v1", "--license", openLicense)
	sh.run("source", "add", "bh-repository", "BHFormalization", "--type", "repository", "--author", "Levario Ramirez",
		"--locator", "https://github.com/Mnehmos/BHFormalization", "--field", "commit=8875bef812375d7e6fd00bff95764cd5c057c7fe", "--license", "Apache-2.0")
}

// pilotC records the Gaussian headline as reported, and takes every step on a separate, finite example.
func pilotC(sh shell) {
	sh.unpack("c")
	sh.start()
	recordBHSources(sh)
	sh.run("add", "gaussian-bh", bhHeadline, "--source", "bh-repository", "--license", openLicense,
		"--quote", bhTheorem+" : ∀ᶠ N in atTop, (13 / 1250 : ℝ) < gaussianBHFDR N")
	sh.run("source", "cite", "gaussian-bh", "bh-paper")
	sh.run("claim", "report", "gaussian-bh", "proved", "--by", "BHFormalization")
	sh.run("concept", "add", "false-discovery-rate", "The expected share of true nulls among the rejected hypotheses.", "--license", openLicense)
	sh.run("add", "finite-bh", "On some 240 equally likely outcomes, four true nulls with uniform p-values give the Benjamini–Hochberg "+
		"procedure at level 1/20 a false discovery rate of 25/240.", "--title", "A finite example; not the Gaussian headline",
		"--type", "existential", "--concept", "false-discovery-rate", "--lean", "Statement.lean", "--license", openLicense)

	sh.tool("lean", "--run", "Generate.lean", "Statistics.lean", "generated")
	if sh.read("generated/Table.lean") != sh.read("Table.lean") {
		failf("the generator wrote another table")
	}
	prover := sh.agent("prover")
	defer prover.close()
	prover.call("verify", "check", fields{"ref": "finite-bh", "proof": sh.read("generated/Proof.lean"), "timeout": "10m"}).is("verdict", "accepted")
	prover.close()
	sh.accept("finite-bh").is("research", "proved")
	sh.run("claim", "attach", "finite-bh", "Generate.lean")
	sh.run("claim", "attach", "finite-bh", "generated/Table.lean", "--created-by", "Generate.lean, run by lean")
	sh.run("claim", "relate", "finite-bh/Table.lean", "generated_from", "finite-bh/Generate.lean")
	sh.run("claim", "attach", "false-discovery-rate", "Statistics.lean")
	sh.run("prov", "show", "finite-bh").says("Generate.lean, run by lean")

	sh.run("verify", "audit", "finite-bh", "--timeout", "10m")
	sh.run("audit")
	sh.run("verify", "clean-build", "finite-bh", "--timeout", "10m")
	sh.status("finite-bh").is("verification", "publication_verified")
	sh.status("gaussian-bh").is("reports.0.by", "BHFormalization").is("verification", "unsubmitted").omits(`"research":"proved"`)
	sh.release("finite-bh", "--profile", "publication")
	sh.run("export", "comparator", "v1.mclpack", "-o", "comparator")
	sh.run("export", "lean4export", "v1.mclpack", "-o", "terms")
	sh.observe("export comparator wrote %d files, and lean4export %d", len(sh.filesIn("comparator")), len(sh.filesIn("terms")))
}

// pilotBH runs the pilot on a built checkout of the real formalization. It leaves a store there.
// No one has reviewed the statement, so the most that it can show is a kernel-checked proof.
func pilotBH(sh shell, checkout string) {
	pack := sh.path("bh.mclpack")
	project := sh.in(checkout)
	project.run("init")
	recordBHSources(project)
	project.run("import", "lean", ".")
	project.run("add", "gaussian-bh", bhHeadline, "--decl", bhTheorem, "--source", "bh-repository", "--license", "Apache-2.0")
	project.run("check", "gaussian-bh", "--timeout", "12h", "--memory", "32GiB")
	project.status("gaussian-bh").is("verification", "kernel_verified", "publication_verified")
	project.run("release", "build", "acceptance", "gaussian-bh", "-o", pack)
	project.run("fsck", pack, "--replay", "--timeout", "12h", "--memory", "32GiB")
	for _, format := range []string{"mathcorpus", "mcip"} {
		sh.run("export", format, pack, "-o", format)
	}
	project.json("daemon", "stop")
}

// pilotD imports the record of an open problem, which stays open.
func pilotD(sh shell) {
	sh.unpack("d")
	sh.start()
	sh.run("import", "erdos", "problems.yaml", "--license", "Apache-2.0")
	sh.run("add", "erdos-647", "Is there a natural number n > 24 with m + τ(m) ≤ n + 2 for all m < n?", "--lean", "Statement.lean")
	legacy := []string{"import", "proof-search", "erdos-647", "--license", "Apache-2.0"}
	sh.json(legacy...).is("counts.episodes", "5")
	sh.run("import", "claims", "known.yaml", "--campaign", "known-mathematics", "--license", "Apache-2.0")
	sh.run(append(legacy, "--include", "Family[1-46-7]_*", "--campaign", "new-formalization")...)
	sh.run(append(legacy, "--include", "Family5_*", "--include", "Existence_*", "--campaign", "novelty-candidates")...)
	sh.run("graph", "frontier", "novelty-candidates").says("legacy-1c3ed356").omits("erdos-647-divisible")
	sh.status("legacy-1c3ed356").says("KERNEL_VERIFIED").is("verification", "unsubmitted").is("novelty", "not_assessed")
	sh.run("import", "claims", "routes.yaml", "--license", "Apache-2.0")
	sh.run("claim", "relate", "route-congruence-tree", "blocks_method", "erdos-647")

	reader := sh.agent("reader")
	defer reader.close()
	reader.call("query", "search", fields{"query": `"one failing shift excludes"`}).says("legacy-0c767c85")
	reader.call("query", "get", fields{"ref": "b339d9ff-829c-483f-97ec-fcbb03e0a485"}).says("episode-b339d9ff")
	reader.call("verify", "status", fields{"ref": "erdos-647"}).is("research", "open")
	reader.close()
	sh.run("failures", "does not instantiate the hypothesis").says("legacy-0c767c85")
	for _, fact := range []string{"erdos-647-at-24", "erdos-647-up-to-24", "erdos-647-none-to-84", "route-three-shifts"} {
		sh.run("check", fact)
	}
	sh.run("graph", "frontier", "erdos-647", "--edges", "research").says("erdos-647-classes")
	sh.json("stats").is("research.proved", "0").is("research.disproved", "0")

	sh.run("add", "one-shift", `One shift $k$ with $\tau(n-k) > k+2$ excludes $n$.`, "--lean", "lessons/OneShift.lean", "--license", "CC-BY-4.0")
	sh.exits(1, "check", "one-shift", "OneShiftAttempt.lean")
	sh.run("check", "one-shift", "OneShiftProof.lean")
	sh.run("pedagogy", "import", "lessons")
	sh.run("pedagogy", "validate")
	sh.run("pedagogy", "path", "erdos-647").says("counting-divisors").says("where-647-stands")

	sh.release()
	reply{sh: sh, line: "the frontier tasks", stdout: sh.read("rl/frontier_selection/heldout.jsonl")}.says(`"research":"open"`)
	reply{sh: sh, line: "the proof tasks", stdout: sh.read("rl/proof_generation/heldout.jsonl")}.omits(`"name":"erdos-647"`)
	sh.scores("proof_repair")
}
