package acceptance

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Steps that several scenarios take.

const (
	openLicense    = "CC0-1.0"
	scriptReviewer = "acceptance-script"
)

// start makes a store that trusts a script as its reviewer.
func (sh shell) start() {
	sh.keygen("reviewer")
	sh.run("init")
	sh.run("trust", "add", scriptReviewer, "reviewer.pub", "--role", "reviewer", "--kind", "process")
}

// state adds an openly licensed claim with the statement `theorem t : proposition`.
func (sh shell) state(name, proposition string, more ...string) reply {
	sh.write(name+".lean", "theorem t : "+proposition+" := by sorry\n")
	return sh.json(append([]string{"add", name, "That " + proposition + ".", "--lean", name + ".lean", "--license", openLicense}, more...)...)
}

func (sh shell) accept(name string) reply {
	return sh.json("review", name, "--accept", "--key", "reviewer")
}

func (sh shell) status(name string) reply { return sh.json("status", name) }

// prove takes a new claim all the way to proved.
func (sh shell) prove(name, proposition, tactics string) {
	sh.state(name, proposition)
	sh.run("check", name, "--by", tactics)
	sh.accept(name).is("research", "proved")
}

// release builds a public release, deletes the store, replays the pack and makes every export.
// It returns what the export of training tasks said.
func (sh shell) release(more ...string) reply {
	manifest := sh.json(append([]string{"release", "build", "v1", "-o", "v1.mclpack", "--public"}, more...)...).field("cid")
	sh.removeStore()
	sh.json("fsck", "v1.mclpack", "--replay", "--timeout", "10m").says(manifest)
	sh.run("release", "unpack", "v1.mclpack", "-o", "unpacked")
	for _, format := range []string{"site", "mathcorpus", "mcip"} {
		sh.run("export", format, "v1.mclpack", "-o", format)
		sh.observe("export %s wrote %d files", format, len(sh.filesIn(format)))
	}
	// So early a cut-off puts every task in one split.
	return sh.run("export", "rl", "v1.mclpack", "-o", "rl", "--cutoff", "2000-01-01")
}

// scores has the judge check each exported proof of a family of tasks.
func (sh shell) scores(family string) {
	answers := sh.run("check", "--batch", filepath.Join("rl", family, "heldout.jsonl")).stdout
	count := 0
	for line := range strings.Lines(answers) {
		reply{sh: sh, line: "an exported " + family + " task", stdout: line}.is("verdict", "accepted")
		count++
	}
	if count == 0 {
		failf("no %s task was exported", family)
	}
}

// filesIn lists the files below a folder, and demands that there are some.
func (sh shell) filesIn(dir string) (paths []string) {
	must(filepath.WalkDir(sh.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	if len(paths) == 0 {
		failf("%s is empty", dir)
	}
	return paths
}

func (sh shell) absent(name string) {
	if _, err := os.Stat(sh.path(name)); err == nil {
		failf("%s was written", name)
	}
	sh.observe("%s was not written", name)
}

// tool runs one of the Lean toolchain's own programs.
func (sh shell) tool(name string, args ...string) {
	bin := filepath.Join(sh.json("toolchain", "install").field("root"), "bin")
	sh.environ = append(slices.Clone(sh.environ), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	sh.outside(filepath.Join(bin, name), args...)
}

// outside runs another program than mcl, and returns its output.
func (sh shell) outside(program string, args ...string) string {
	sh.program = program
	output, err := sh.command(args...).CombinedOutput()
	if err != nil {
		failf("%s: %w: %s", filepath.Base(program), err, clip(string(output)))
	}
	return string(output)
}
