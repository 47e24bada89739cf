package acceptance

import (
	"os"
	"strconv"
	"strings"
)

// adversarialCases are attempts to get a wrong verdict, a lost write or a leak.
var adversarialCases = []scenario{
	{"sorry", "An agent's proof by sorry is rejected", func(sh shell) {
		sh.state("c", "1 = 2")
		sh.accept("c")
		prover := sh.agent("prover")
		defer prover.close()
		prover.call("verify", "check", fields{"ref": "c", "by": "sorry"}).is("verdict", "rejected").is("reason", "sorry")
		sh.status("c").is("verification", "kernel_failed").is("research", "active")
	}},
	{"set-proved", "No agent can set a status or verify a statement, and no author their own", func(sh shell) {
		sh.state("c", "1 = 1")
		prover := sh.agent("prover")
		defer prover.close()
		prover.refused("claim", "mark_proved", fields{"ref": "c"})
		prover.refused("claim", "propose", fields{"ref": "d", "text": "words", "research": "proved"})
		prover.call("verify", "check", fields{"ref": "c", "by": "rfl"}).is("verdict", "accepted")
		prover.call("claim", "review_fidelity", fields{"ref": "c", "opinion": "attest"}).is("fidelity", "attested")
		sh.keygen("own")
		sh.run("trust", "add", author, "own.pub", "--kind", "process")
		sh.json("review", "c", "--accept", "--key", "own").is("fidelity", "attested").is("research", "active")
	}},
	{"weakened", "A proof of a weaker statement does not settle the claim", func(sh shell) {
		sh.state("c", "∀ n : Nat, n * n ≠ 2 * n")
		sh.accept("c")
		sh.write("Weak.lean", "theorem t : ∀ n : Nat, n = 1 → n * n ≠ 2 * n := by intro n h; subst h; decide\n")
		sh.exits(1, "check", "c", "Weak.lean", "--json").is("reason", "statement_mismatch")
		sh.state("c", "∀ n : Nat, n = 1 → n * n ≠ 2 * n", "--variant", "weak")
		sh.run("add", "c", "That ∀ n : Nat, n * n ≠ 2 * n.")
		sh.json("check", "c/weak", "Weak.lean").is("verdict", "accepted").is("research", "active")
		sh.status("c").is("fidelity", "verified")
	}},
	{"changed-hypothesis", "A changed hypothesis drops the evidence and the review", func(sh shell) {
		sh.prove("c", "∀ n : Nat, 1 < n → 0 < n", "omega")
		sh.write("Changed.lean", "theorem t : ∀ n : Nat, 0 ≤ n → 0 < n := sorry\n")
		sh.json("add", "c", "--lean", "Changed.lean").is("formalization.changed", "true")
		sh.status("c").is("fidelity", "unreviewed").is("verification", "stale").is("research", "active")
	}},
	{"same-head", "Of two agents that write from one head, one wins", func(sh shell) {
		head := sh.json("add", "c", "first words").field("cid")
		one, other := sh.agent("one"), sh.agent("other")
		defer one.close()
		defer other.close()
		first := one.begin("claim", "version", fields{"ref": "c", "text": "one's words", "expect": head})
		second := other.begin("claim", "version", fields{"ref": "c", "text": "other words", "expect": head})
		winner, loser := first(), second()
		if winner.exit != 0 {
			winner, loser = loser, winner
		}
		loser.says("stale_head")
		sh.status("c").is("cid", winner.field("cid")).is("conflict", "false")
	}},
	{"store-removed", "A release verifies with its store gone, and rebuilds to the same identity", func(sh shell) {
		sh.prove("c", "∀ a b : Nat, a + b = b + a", "omega")
		manifest := sh.json("release", "build", "v1", "-o", "v1.mclpack").field("cid")
		sh.removeStore()
		sh.run("fsck", "v1.mclpack").says("reported")
		sh.run("fsck", "v1.mclpack", "--replay").says("replayed here")
		sh.run("clone", "v1.mclpack", "clone")
		clone := sh.in("clone")
		clone.json("release", "build", "again", "-o", "again.mclpack").is("cid", manifest)
		clone.run("trust", "add", "acceptance-script", sh.path("reviewer.pub"), "--kind", "process")
		clone.status("c").is("research", "active")
		clone.run("fsck", "--replay")
		clone.status("c").is("research", "proved")
	}},
	{"search-misses", "A search that finds nothing leaves the claim open", func(sh shell) {
		sh.state("c", "∀ n : Nat, n ≤ n * n")
		sh.accept("c")
		sh.try("verify", "search", "c", "--json").is("found", "false")
		sh.status("c").is("research", "open")
	}},
	{"bad-witness", "A witness that refutes nothing is rejected", func(sh shell) {
		sh.state("c", "∀ n : Nat, n ≠ 7")
		sh.accept("c")
		sh.exits(1, "check", "c", "--witness", "6", "--json").is("verdict", "rejected")
		sh.status("c").is("research", "active")
		sh.json("check", "c", "--witness", "7").is("research", "disproved")
	}},
	{"duplicate", "A statement that is there already, or in the library, is surfaced", func(sh shell) {
		sh.run("import", "lean", sh.json("toolchain", "install").field("root"), "Init.Data.Nat.Basic")
		sh.run("declarations", "--mentions", "HAdd.hAdd", "Nat.add_comm").says("Nat.add_comm")
		sh.state("first", "∀ a b : Nat, a + b = b + a").says("Nat.add_comm")
		sh.state("second", "∀ x y : Nat, x + y = y + x").says(`"name":"first"`)
	}},
	{"unpinned", "A dependency that is not pinned blocks publication", func(sh shell) {
		sh.write("library/lakefile.toml", "name = \"library\"\n[[lean_lib]]\nname = \"Library\"\n")
		sh.write("library/Library.lean", "def two := 2\n")
		sh.write("lakefile.toml", "name = \"project\"\ndefaultTargets = [\"Project\"]\n[[require]]\nname = \"library\"\npath = \"library\"\n[[lean_lib]]\nname = \"Project\"\n")
		sh.write("Project.lean", "import Library\ntheorem two_is_two : two = 2 := rfl\n")
		sh.tool("lake", "build")
		sh.run("add", "c", "Two is two.", "--decl", "two_is_two", "--license", openLicense)
		sh.run("check")
		sh.accept("c").is("research", "proved")
		sh.exits(1, "release", "build", "v1", "-o", "v1.mclpack", "--public").says("does not pin")
		sh.absent("v1.mclpack")
	}},
	{"custom-axiom", "An axiom counts only where policy admits it, and unsafe code never", func(sh shell) {
		sh.state("c", "1 < 2")
		sh.accept("c")
		sh.write("Axiom.lean", "axiom oracle : 2 ≤ 2\ntheorem t : 1 < 2 := oracle\n")
		sh.exits(1, "check", "c", "Axiom.lean", "--json").is("reason", "forbidden_axiom")
		sh.exits(1, "check", "c", "--by", "native_decide", "--json").is("reason", "forbidden_axiom")
		sh.write("Unsafe.lean", "unsafe def t : 1 < 2 := lcProof\n")
		sh.exits(1, "check", "c", "Unsafe.lean", "--json").is("verdict", "rejected")
		sh.run("policy", "assume", "oracle", "--lean", "Axiom.lean")
		sh.json("check", "c", "Axiom.lean").is("research", "conditionally_resolved")
		sh.run("verify", "clean-build", "c")
		sh.run("release", "build", "allowed", "-o", "allowed.mclpack", "--profile", "publication")
		sh.run("policy", "assume", "oracle", "--remove")
		sh.exits(1, "release", "build", "v1", "-o", "v1.mclpack", "--profile", "publication")
		sh.absent("v1.mclpack")
	}},
	{"restricted", "A restricted proof reaches nothing public", func(sh shell) {
		const secret = "kept_from_the_public"
		sh.state("c", "1 < 2")
		evidence := sh.json("check", "c", "--by", "have "+secret+" : 1 < 2 := (by decide); exact "+secret, "--restricted").field("evidence")
		reader := sh.agent("reader")
		defer reader.close()
		reader.refused("query", "get", fields{"ref": evidence}).omits(secret)
		reader.close()
		sh.exits(1, "release", "build", "v1", "-o", "v1.mclpack", "--public").says("restricted")
		sh.absent("v1.mclpack")
		sh.run("release", "build", "private", "-o", "private.mclpack", "--include-restricted")
		for _, format := range []string{"rl", "site"} {
			sh.exits(1, "export", format, "private.mclpack", "-o", format, "--public").says("restricted")
			sh.absent(format)
			sh.run("export", format, "private.mclpack", "-o", format, "--public", "--omit-blocked")
			for _, path := range sh.filesIn(format) {
				if strings.Contains(sh.read(path), secret) {
					failf("%s holds the restricted proof", path)
				}
			}
		}
	}},
	{"one-byte", "One changed byte changes an artifact's and a release's hash, and fails a pack", func(sh shell) {
		sh.run("add", "c", "words", "--license", openLicense)
		var bodies, releases [2]string
		for i, tag := range []string{"v1", "v2"} {
			sh.write("data.txt", "table "+tag)
			bodies[i] = sh.json("claim", "attach", "c", "data.txt").field("body")
			releases[i] = sh.json("release", "build", tag, "-o", tag+".mclpack").field("cid")
		}
		if bodies[0] == bodies[1] || releases[0] == releases[1] {
			failf("a hash stayed the same")
		}
		content := []byte(sh.read("v2.mclpack"))
		content[len(content)/2] ^= 1
		sh.write("v2.mclpack", string(content))
		sh.exits(1, "fsck", "v2.mclpack")
	}},
	{"hard-cycle", "A cycle of hard prerequisites is refused, while a soft one is not", func(sh shell) {
		sh.run("concept", "add", "limit", "Where a sequence settles.")
		sh.run("concept", "add", "derivative", "A limit of slopes.")
		sh.run("pedagogy", "link", "derivative", "limit")
		sh.exits(1, "pedagogy", "link", "limit", "derivative").says("cycle")
		sh.json("stats").is("entities.edge", "1")
		sh.run("pedagogy", "link", "limit", "derivative", "--relation", "soft_prerequisite")
	}},
	{"bare-citation", "A literature review needs a source that can be found", func(sh shell) {
		sh.run("add", "c", "words")
		sh.run("source", "add", "rumour", "Heard somewhere")
		sh.exits(2, "review", "c", "--literature", "--novelty", "known_result", "--cite", "rumour", "--key", "reviewer").says("unsourced")
		sh.status("c").is("novelty", "not_assessed")
	}},
	{"novelty", "Finding no match makes a candidate, never an established novelty", func(sh shell) {
		sh.run("add", "c", "words that no one has used")
		sh.status("c").is("novelty", "not_assessed")
		sh.json("review", "c", "--novelty", "new_theorem_candidate", "--key", "reviewer").is("novelty", "new_theorem_candidate")
		sh.try("review", "c", "--novelty", "expert_reviewed", "--key", "reviewer")
		sh.status("c").omits(`"novelty":"expert_reviewed"`)
	}},
	{"comparator-stale", "A comparator's run goes stale when its challenge changes", func(sh shell) {
		sh.prove("c", "1 < 2", "decide")
		sh.run("verify", "clean-build", "c")
		sh.run("release", "build", "v1", "-o", "v1.mclpack", "--profile", "publication")
		sh.run("export", "comparator", "v1.mclpack", "-o", "package")
		if ran := sh.try("verify", "comparator", "package"); strings.Contains(ran.stderr, "no_comparator") {
			notChecked("no comparator is installed here")
		}
		sh.run("verify", "comparator", "package", "--current")
		sh.write("package/Challenge.lean", "theorem t : 1 < 3 := sorry\n")
		sh.exits(1, "verify", "comparator", "package", "--current").says("stale")
	}},
	{"budget", "A run that spends its budget pauses, and the store stays sound", func(sh shell) {
		sh.state("c", "1 < 2")
		run := sh.json("research", "start", "c", "--max-steps", "1").field("run")
		prover := sh.agent("prover")
		defer prover.close()
		prover.call("research", "submit", fields{"run": run, "by": "exact nothing"}).says(`"paused"`)
		prover.refused("research", "submit", fields{"run": run, "by": "decide"})
		sh.status("c").is("verification", "elaboration_failed")
		sh.run("fsck")
	}},
	{"path-traversal", "No agent, paper or name reaches outside its folder", func(sh shell) {
		prover := sh.agent("prover")
		defer prover.close()
		prover.refused("release", "build", fields{"tag": "v0", "output": "../escaped.mclpack"})
		sh.write("outside.tex", `\begin{theorem}\label{outside}A secret.\end{theorem}`)
		sh.write("paper/main.tex", `\documentclass{article}\newtheorem{theorem}{Theorem}\begin{document}\input{../outside}\end{document}`)
		sh.exits(2, "import", "latex", "paper")
		sh.json("stats").is("entities.claim", "0")
		sh.run("add", "../../escaped", "words", "--license", openLicense)
		sh.run("release", "build", "v1", "-o", "v1.mclpack", "--public")
		sh.run("release", "unpack", "v1.mclpack", "-o", "cage/a/b/unpacked")
		sh.run("export", "site", "v1.mclpack", "-o", "cage/a/b/site")
		for _, path := range sh.filesIn("cage") {
			if !strings.HasPrefix(path, sh.path("cage/a/b/unpacked")) && !strings.HasPrefix(path, sh.path("cage/a/b/site")) {
				failf("%s was written outside its folder", path)
			}
		}
	}},
	{"crash", "After a crash, committed work stays, a job finishes once, and gc removes just the orphan", func(sh shell) {
		sh.state("c", "1 < 2")
		sh.write("orphan.txt", "stored, and never linked")
		orphan := sh.json("hash-object", "-w", "orphan.txt").field("cid")
		run := sh.json("research", "start", "c").field("run")
		job := sh.json("research", "submit", run, "--by", "sleep 1500; decide", "--queue").field("job")
		sh.killDaemon()
		waiter := sh.agent("waiter")
		defer waiter.close()
		waiter.call("system", "job", fields{"job": job}).says("proof_checked")
		waiter.close()
		sh.json("stats").is("entities.evidence", "1")
		sh.run("fsck")
		sh.json("gc", "--dry-run").is("cids", `["`+orphan+`"]`)
		sh.json("gc").is("removed", "1")
		sh.status("c").is("verification", "kernel_verified")
	}},
}

// killDaemon ends the daemon that this scenario started, as a crash would.
func (sh shell) killDaemon() {
	pid, err := strconv.Atoi(sh.json("daemon", "status").field("pid"))
	must(err)
	process, err := os.FindProcess(pid)
	must(err)
	must(process.Kill())
	sh.observe("killed the daemon")
}
