package acceptance

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func hasGit() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

// git ignores the user's own settings, which may sign commits or run hooks.
func (sh shell) git(args ...string) string {
	sh.environ = append(slices.Clone(sh.environ), "GIT_CONFIG_GLOBAL="+sh.path("no-config"), "GIT_CONFIG_NOSYSTEM=1")
	return sh.outside("git", append([]string{"-c", "user.name=pilot", "-c", "user.email=pilot@example.org"}, args...)...)
}

// commit builds the project and commits its sources. It returns the commit as mcl shows it.
func (sh shell) commit(message string) string {
	sh.tool("lake", "build")
	sh.git("add", "Squares", "Squares.lean", "lakefile.toml", "lake-manifest.json")
	sh.git("commit", "-qm", message)
	return sh.git("rev-parse", "HEAD")[:12]
}

// pilotE follows a Lake project over two commits, and has a reader with no Lean audit the first.
func pilotE(outer shell) {
	if !hasGit() {
		notChecked("it needs git")
	}
	sh := outer.in("project")
	defer sh.json("daemon", "stop")
	sh.unpack("e")
	sh.git("init", "-q")

	sh.heading("A Lake project has been built and committed. Check all of it, and bind a claim to its theorem.")
	first := sh.commit("Prove the sum of odd numbers")
	sh.start()
	sh.run("check", "--all").says(first).says("0 refused")
	sh.run("add", "odd-sum", "The first n odd numbers sum to n².", "--decl", "odd_sum", "--license", openLicense)
	sh.run("check")
	sh.run("review", "odd-sum", "--accept", "--key", "reviewer")
	sh.status("odd-sum").is("research", "proved").says(first)
	sh.run("release", "build", "v1", "-o", filepath.Join("..", "squares.mclpack"), "--snapshot", "--self-contained", "--public", "--license", openLicense)

	sh.heading("The next commit puts sorry in a lemma. The project still builds, but the claim is no longer proved.")
	lemma, _, _ := strings.Cut(sh.read("Squares/Step.lean"), ":= by")
	sh.write("Squares/Step.lean", lemma+":= sorry\n")
	sh.commit("Leave a lemma for later")
	sh.exits(1, "check")
	sh.try("why", "odd-sum").says("square_step")
	sh.status("odd-sum").is("research", "active").says("it last held at commit " + first)

	outer.heading("An auditor has no Lean. mcl's own kernel re-checks the release, down to the definition of equality.")
	outer.environ = append(slices.Clone(outer.environ), "MCL_LEAN="+outer.path("no-lean"))
	outer.json("init", "auditor")
	outer.json("-C", "auditor", "trust", "add", scriptReviewer, sh.path("reviewer.pub"), "--role", "reviewer", "--kind", "process")
	outer.run("fsck", "squares.mclpack", "--replay", "--policy", filepath.Join("auditor", ".mcl", "policy.toml")).
		says("odd-sum: proved: replayed here by mcl's kernel alone").says(first)
}
