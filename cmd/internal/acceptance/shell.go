// Package acceptance drives the installed mcl program as a user would: in
// `mcl demo`, to show it, and in `mcl acceptance`, to prove it.
package acceptance

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/fixtures"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

// A shell runs mcl in one folder. A step that goes wrong ends the scenario.
type shell struct {
	ctx     context.Context
	program string
	dir     string
	environ []string
	// transcript, if set, is shown each command and its output.
	transcript io.Writer
	// observed collects what the expectations saw, as evidence for the report.
	observed *[]string
}

// A failure unwinds a scenario, as t.Fatal does a test.
type failure struct{ error }

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// attempt runs a scenario and returns its failure.
func attempt(scenario func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	scenario()
	return nil
}

// in returns a shell in a folder below this one, which it makes.
func (sh shell) in(dir string) shell {
	sh.dir = sh.path(dir)
	must(os.MkdirAll(sh.dir, 0o777))
	return sh
}

func (sh shell) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(sh.dir, name)
}

func (sh shell) write(name, content string) {
	must(os.MkdirAll(filepath.Dir(sh.path(name)), 0o777))
	must(os.WriteFile(sh.path(name), []byte(content), 0o666))
}

func (sh shell) read(name string) string {
	content, err := os.ReadFile(sh.path(name))
	must(err)
	return string(content)
}

// unpack copies a pilot's files here.
func (sh shell) unpack(pilot string) {
	files, err := fs.Sub(fixtures.Pilots, "pilots/"+pilot)
	must(err)
	must(os.CopyFS(sh.dir, files))
}

func (sh shell) heading(text string) {
	if sh.transcript != nil {
		_, _ = fmt.Fprintf(sh.transcript, "\n# %s\n", text)
	}
}

func (sh shell) keygen(name string) { must(workspace.NewKeyFile(sh.path(name))) }

func (sh shell) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(sh.ctx, sh.program, args...)
	command.Dir, command.Env = sh.dir, sh.environ
	return command
}

// A reply is what a command printed.
type reply struct {
	sh             shell
	line           string
	stdout, stderr string
	exit           int
}

// try runs mcl, whatever its exit code.
func (sh shell) try(args ...string) reply {
	words := []string{"mcl"}
	for _, arg := range args {
		words = append(words, verify.ShellWord(arg))
	}
	var stdout, stderr bytes.Buffer
	command := sh.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if sh.transcript != nil && !slices.Contains(args, "--json") {
		_, _ = fmt.Fprintln(sh.transcript, "$", strings.Join(words, " "))
		command.Stdout, command.Stderr = io.MultiWriter(&stdout, sh.transcript), io.MultiWriter(&stderr, sh.transcript)
	}
	if err := command.Run(); command.ProcessState == nil || sh.ctx.Err() != nil {
		must(sh.ctx.Err())
		must(err)
	}
	return reply{sh, strings.Join(words, " "), stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// exits runs mcl, which must end with that code.
func (sh shell) exits(code int, args ...string) reply {
	r := sh.try(args...)
	if r.exit != code {
		failf("`%s` exited %d, not %d: %s", r.line, r.exit, code, clip(r.stdout+r.stderr))
	}
	if code != 0 {
		r.observe("exit %d", code)
	}
	return r
}

func (sh shell) run(args ...string) reply { return sh.exits(0, args...) }

func (sh shell) json(args ...string) reply { return sh.run(append(args, "--json")...) }

// removeStore deletes the store in this folder.
func (sh shell) removeStore() {
	sh.json("daemon", "stop")
	must(os.RemoveAll(sh.path(workspace.DirName)))
}

func (sh shell) observe(format string, args ...any) {
	if sh.observed != nil {
		*sh.observed = append(*sh.observed, fmt.Sprintf(format, args...))
	}
}

func (r reply) observe(format string, args ...any) {
	r.sh.observe("%s: %s", clip(strings.TrimSuffix(r.line, " --json")), fmt.Sprintf(format, args...))
}

// field returns the value at a dotted path of the JSON on stdout, such as results.0.name.
func (r reply) field(path string) string {
	value := json.RawMessage(r.stdout)
	for step := range strings.SplitSeq(path, ".") {
		var fields map[string]json.RawMessage
		var items []json.RawMessage
		if at, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &items) == nil && at < len(items) {
			value = items[at]
		} else if json.Unmarshal(value, &fields) == nil && fields[step] != nil {
			value = fields[step]
		} else {
			failf("`%s` printed no %s: %s", r.line, path, clip(r.stdout))
		}
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // a string loses its quotes; anything else stays as JSON
	return text
}

// is demands that a field has one of the wanted values.
func (r reply) is(path string, wanted ...string) reply {
	got := r.field(path)
	if !slices.Contains(wanted, got) {
		failf("`%s` gave %s = %s, not %s", r.line, path, clip(got), strings.Join(wanted, " or "))
	}
	r.observe("%s is %s", path, got)
	return r
}

// says demands some text in the output.
func (r reply) says(text string) reply {
	if !strings.Contains(r.stdout+r.stderr, text) {
		failf("`%s` did not say %q: %s", r.line, text, clip(r.stdout+r.stderr))
	}
	r.observe("says %q", text)
	return r
}

// omits demands that some text is not in the output.
func (r reply) omits(text string) reply {
	if strings.Contains(r.stdout+r.stderr, text) {
		failf("`%s` said %q", r.line, text)
	}
	r.observe("does not say %q", text)
	return r
}

func clip(text string) string { return plaintext.Shorten(strings.TrimSpace(text), 600) }

// newShell starts in dir with daemons of its own, which cleanUp ends.
func newShell(ctx context.Context, dir string, environ []string, actor string) (sh shell, cleanUp func(), err error) {
	program, err := os.Executable()
	if err != nil {
		return sh, nil, err
	}
	environ = append(slices.Clone(environ), "MCL_ACTOR="+actor, "MCL_NO_DAEMON=")
	return shell{ctx: ctx, program: program, dir: dir, environ: environ}.withOwnDaemons()
}

// withOwnDaemons keeps a shell from stopping another's daemon: commands outside any store would share one.
func (sh shell) withOwnDaemons() (own shell, cleanUp func(), err error) {
	sockets, err := os.MkdirTemp("", "mcl-")
	sh.environ = append(slices.Clone(sh.environ), "MCL_RUNTIME_DIR="+sockets)
	return sh, func() { _ = os.RemoveAll(sockets) }, err
}
