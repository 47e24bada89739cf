package acceptance

import (
	"context"
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// codeDemoFailed means that a step of the demo went wrong.
const codeDemoFailed = "demo_failed"

func init() {
	porcelain.Register(porcelain.Action{
		Name: "demo", Needs: porcelain.Needs{Terminal: true},
		Summary: "Watch a claim refuted and repaired, and a project checked and audited",
		Help:    "It runs real commands, and installs Lean first if there is none. It works in a temporary folder unless you name a new one.",
		Example: "mcl demo\nmcl demo primes",
	}, demo, printDemo)
}

type demoInput struct {
	Dir work.Path `json:"dir" arg:"[DIR]" help:"a new or empty folder to leave the files in"`
}

type demoOutput struct {
	// Claims maps each claim to its status in the clone.
	Claims  map[string]string `json:"claims"`
	Release string            `json:"release"`
	// Project is set if the part with a Lake project was shown, which needs git.
	Project bool   `json:"project"`
	Dir     string `json:"dir,omitempty"`
}

func printDemo(p *porcelain.Printer, o demoOutput) {
	p.Linef("\nFrom the pack alone, a stranger found prime-odd %s and prime-odd-repaired %s.", o.Claims["prime-odd"], o.Claims["prime-odd-repaired"])
	if o.Project {
		p.Linef("With no Lean, an auditor confirmed odd-sum as of the project's first commit.")
	} else {
		p.Linef("The part with a Lake project was left out, since git is not installed.")
	}
	if o.Dir != "" {
		p.Linef("The files are in %s.", o.Dir)
	}
}

// workFolder returns the empty folder that was asked for, or a temporary one.
func workFolder(asked work.Path) (dir string, cleanUp func(), err error) {
	if asked == "" {
		dir, err = os.MkdirTemp("", "mcl-work-")
		return dir, func() { _ = os.RemoveAll(dir) }, err
	}
	if entries, _ := os.ReadDir(string(asked)); len(entries) > 0 {
		return "", nil, object.Errorf(object.BadInput, work.CodeBadPath, "%s is not empty", asked).WithRemedy("name a new folder")
	}
	return string(asked), func() {}, os.MkdirAll(string(asked), 0o777)
}

func demo(ctx context.Context, s *porcelain.Session, in demoInput) (demoOutput, error) {
	out := demoOutput{Claims: map[string]string{}, Dir: string(in.Dir)}
	dir, removeFolder, err := workFolder(in.Dir)
	if err != nil {
		return out, err
	}
	defer removeFolder()
	sh, endDaemons, err := newShell(ctx, dir, s.Environ, "demo-author")
	if err != nil {
		return out, err
	}
	defer endDaemons()
	if sh.transcript = s.Stdout; s.JSON {
		sh.transcript = s.Stderr
	}
	var installed reply
	if err = attempt(func() { installed = sh.try("toolchain", "install") }); err == nil && installed.exit != 0 {
		return out, object.Errorf(object.Unknown, lean.CodeNoLean, "the demo needs Lean").WithRemedy("follow the remedy above, then run it again")
	}
	if err == nil {
		err = attempt(func() { out.play(sh) })
	}
	if err != nil && ctx.Err() == nil {
		err = object.Errorf(object.No, codeDemoFailed, "%w", err).WithRemedy("`mcl doctor` checks Lean and the sandbox")
	}
	return out, err
}

func (o *demoOutput) play(outer shell) {
	sh := outer.in("author")
	sh.unpack("a")
	sh.keygen("reviewer")

	outer.heading("Record a claim, where it came from, and a Lean statement of it.")
	sh.run("init")
	sh.run("source", "add", "remark", "A remark in class", "--text", "Every prime number is odd.", "--license", "CC0-1.0")
	sh.run("add", "prime-odd", "Every prime number is odd.", "--source", "remark", "--lean", "Statement.lean", "--license", "CC0-1.0")

	outer.heading("The kernel checks a counterexample. That alone does not settle the claim.")
	sh.run("check", "prime-odd", "--witness", "2")
	sh.json("status", "prime-odd").is("research", "active")

	outer.heading("Someone else must confirm that the statement says what the claim says. Here that is a script, and is marked so.")
	sh.run("trust", "add", "demo-script", "reviewer.pub", "--role", "reviewer", "--kind", "process")
	sh.run("review", "prime-odd", "--accept", "--key", "reviewer")
	sh.json("status", "prime-odd").is("research", "disproved")

	outer.heading("Repair the claim, and prove it.")
	sh.run("add", "prime-odd-repaired", "Every prime number other than 2 is odd.", "--lean", "Repaired.lean", "--license", "CC0-1.0")
	sh.run("claim", "relate", "prime-odd-repaired", "repairs", "prime-odd")
	sh.run("check", "prime-odd-repaired", "RepairedProof.lean")
	sh.run("review", "prime-odd-repaired", "--accept", "--key", "reviewer")
	sh.run("status", "prime-odd-repaired")
	sh.json("status", "prime-odd-repaired").is("research", "proved")

	outer.heading("Release both as one file, and delete the store.")
	sh.run("release", "build", "v1", "-o", filepath.Join("..", "primes.mclpack"), "--public")
	o.Release = sh.json("rev-parse", "v1").field("cid")
	sh.removeStore()

	outer.heading("A stranger re-checks the pack with their own kernel, clones it, and chooses whom to trust.")
	outer.run("fsck", "primes.mclpack", "--replay")
	outer.run("clone", "primes.mclpack", "stranger")
	stranger := outer.in("stranger")
	stranger.json("status", "prime-odd-repaired").is("research", "active")
	stranger.run("fsck", "--replay")
	stranger.run("trust", "add", "demo-script", filepath.Join("..", "author", "reviewer.pub"), "--role", "reviewer", "--kind", "process")
	stranger.run("list")
	for claim, wanted := range map[string]string{"prime-odd": "disproved", "prime-odd-repaired": "proved"} {
		o.Claims[claim] = stranger.json("status", claim).is("research", wanted).field("research")
	}
	stranger.json("daemon", "stop")
	if o.Project = hasGit(); o.Project {
		pilotE(outer)
	}
	outer.json("daemon", "stop")
}
