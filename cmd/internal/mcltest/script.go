package mcltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
)

// Scripts runs each testscript in dir, as alice, with mcl on the PATH and
// $MCL_LEAN, $FIXTURES and $DATA set. Beside the standard commands there are:
//
//	exits N PROGRAM ARG...   run a program that must exit with N
//	keygen NAME...           write the SSH keys NAME and NAME.pub
//	setjson VAR a.0.b        set $VAR to a field of the JSON on stdout
//	[data] [has:PROGRAM]     conditions; CI sets up everything they ask for
func Scripts(t *testing.T, dir string) {
	t.Helper()
	binary := Binary(t)
	testscript.Run(t, testscript.Params{
		Dir:   dir,
		Setup: func(env *testscript.Env) error { return setUp(env, binary) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "keygen": keygen, "setjson": setJSON,
		},
		Condition: condition,
	})
}

func setUp(env *testscript.Env, binary string) error {
	sockets, remove, err := runtimeDir()
	if err != nil {
		return err
	}
	env.Defer(remove)
	// The real home holds the installed toolchain and the built helper.
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "LOCALAPPDATA", "USERPROFILE", "ELAN_HOME", "MCL_LEAN", "MCL_CACHE"} {
		if value := os.Getenv(name); value != "" {
			env.Setenv(name, value)
		}
	}
	if toolchain, err := lean.Find("", os.Getenv); err == nil {
		env.Setenv("MCL_LEAN", toolchain.Root)
		// Scripts run Lake as a user would.
		env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+filepath.Join(toolchain.Root, "bin"))
	}
	env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
	env.Setenv("MCL_ACTOR", "alice")
	env.Setenv("MCL_RUNTIME_DIR", sockets)
	env.Setenv("FIXTURES", filepath.Join(Checkout(), "fixtures"))
	env.Setenv("DATA", os.Getenv("MCL_TEST_DATA"))
	return nil
}

func condition(name string) (bool, error) {
	if name == "data" {
		return os.Getenv("MCL_TEST_DATA") != "", nil
	}
	program, known := strings.CutPrefix(name, "has:")
	if !known {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	_, err := findProgram(program)
	if os.Getenv("MCL_TEST_ALL") != "" {
		return true, err
	}
	return err == nil, nil
}

func exits(script *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := script.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		script.Fatalf("exit code %d, want %s", got, args[0])
	}
}

func keygen(script *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		script.Check(workspace.NewKeyFile(script.MkAbs(name)))
	}
}

func setJSON(script *testscript.TestScript, _ bool, args []string) {
	value := json.RawMessage(script.ReadFile("stdout"))
	for step := range strings.SplitSeq(args[1], ".") {
		var fields map[string]json.RawMessage
		var items []json.RawMessage
		if at, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &items) == nil && at < len(items) {
			value = items[at]
		} else if json.Unmarshal(value, &fields) == nil && fields[step] != nil {
			value = fields[step]
		} else {
			script.Fatalf("the JSON has no %q", step)
		}
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // a string loses its quotes; anything else stays as JSON
	script.Setenv(args[0], text)
}
