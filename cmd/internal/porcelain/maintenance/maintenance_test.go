package maintenance_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

func TestScripts(t *testing.T) { mcltest.Scripts(t, "testdata/script") }

func claimsFile(user *mcltest.User, prefix string, count int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var rows strings.Builder
	rows.WriteString("name,text\n")
	for i := range count {
		fmt.Fprintf(&rows, "%s-%d,The number %x%x is interesting\n", prefix, i, random.Uint64(), random.Uint64())
	}
	return user.Write(prefix+".csv", rows.String())
}

// damage inverts a byte of the largest file that matches.
func damage(t *testing.T, pattern string, where func(size int) int) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	var largest []byte
	var chosen string
	for _, path := range paths {
		if content, _ := os.ReadFile(path); len(content) > len(largest) {
			largest, chosen = content, path
		}
	}
	largest[where(len(largest))] ^= 0xff
	if err := os.WriteFile(chosen, largest, 0o600); err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, user *mcltest.User, code string, args ...string) {
	t.Helper()
	if stdout, stderr, exit := user.Try(args...); exit == 0 || !strings.Contains(stdout+stderr, code) {
		t.Fatalf("mcl %v exited %d, want the error %s\n%s%s", args, exit, code, stdout, stderr)
	}
}

func TestDamagedTableIsRepairedFromARemote(t *testing.T) {
	alice := mcltest.NewStore(t)
	alice.Run("import", "claims", claimsFile(alice, "c", 600))
	alice.Run("push", "remote")
	alice.Run("gc")
	before := alice.Run("show-ref")
	damage(t, workspace.Root(alice.Dir).Path("db", "*.sst"), func(size int) int { return size / 2 })

	mustFail(t, alice, "store_damaged", "fsck")
	mustFail(t, alice, "store_damaged", "gc")
	mustFail(t, alice, "unrepairable", "fsck", "--repair")
	alice.Run("fsck", "--repair", "--from", "remote")
	if alice.Run("show-ref") != before {
		t.Error("the refs changed")
	}
}

// killDaemonAfter leaves the writes of work in the log, where an idle daemon would have flushed them.
func killDaemonAfter(t *testing.T, user *mcltest.User, work func()) {
	reader := user.Command("cat-object", "--batch")
	questions, _ := reader.StdinPipe()
	answers, _ := reader.StdoutPipe()
	if err := reader.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = fmt.Fprintln(questions, "nobody")
	if _, err := answers.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	work()
	var daemon struct{ PID int }
	user.JSON(&daemon, "daemon", "status")
	process, _ := os.FindProcess(daemon.PID)
	if err := process.Kill(); err != nil {
		t.Fatal(err)
	}
	if reader.Wait() == nil {
		t.Error("a command whose daemon died exited 0")
	}
}

func TestDamagedLogIsNoticedAndRepaired(t *testing.T) {
	for name, where := range map[string]func(int) int{"start": func(int) int { return 40 }, "end": func(size int) int { return size - 40 }} {
		t.Run(name, func(t *testing.T) {
			alice := mcltest.NewStore(t)
			killDaemonAfter(t, alice, func() {
				for _, claim := range []string{"first", "second", "third"} {
					alice.Run("add", claim, "words")
				}
			})
			if err := os.CopyFS(filepath.Join(alice.Dir, "saved", ".mcl"), os.DirFS(workspace.Root(alice.Dir).Path())); err != nil {
				t.Fatal(err)
			}
			damage(t, workspace.Root(alice.Dir).Path("db", "*.log"), where)

			if _, said, exit := alice.Try("list"); exit == 0 && !strings.Contains(said, "lost writes") {
				t.Error("list gave no warning")
			}
			if _, _, exit := alice.Try("fsck"); exit != 1 {
				t.Fatalf("fsck exited %d", exit)
			}
			alice.Run("fsck", "--repair", "--from", "saved")
			alice.Run("status", "third")
		})
	}
}

func TestNoKillLosesAnAcknowledgedWrite(t *testing.T) {
	alice := mcltest.NewStore(t)
	alice.Env = append(alice.Env, "MCL_NO_DAEMON=1")
	random := rand.New(rand.NewPCG(7, 7))
	// Each command is cut at a random point of the time that it last took.
	took := map[int]time.Duration{}
	var acknowledged []string
	for round, killed := 0, 0; killed < 100; round++ {
		name := fmt.Sprint("r", round)
		kind := round % 4
		args := [][]string{{"add", name, "words"}, {"import", "claims", claimsFile(alice, name, 10)}, {"push", "remote"}, {"gc"}}[kind]
		command, started := alice.Command(args...), time.Now()
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		if round%20 >= 4 {
			timer := time.AfterFunc(time.Duration(random.Float64()*float64(took[kind])), func() { _ = command.Process.Kill() })
			defer timer.Stop()
		}
		switch err := command.Wait(); {
		case err == nil:
			took[kind] = time.Since(started)
			acknowledged = append(acknowledged, []string{name + " ", name + "-9 ", "", ""}[kind])
		case command.ProcessState.Exited() && round%20 < 4 || command.ProcessState.ExitCode() > 1:
			t.Fatalf("mcl %v failed by itself: %v", args, err)
		default:
			killed++
		}
	}
	alice.Run("fsck")
	alice.Run("push", "remote")
	alice.Run("clone", "remote", "clone")
	for _, listing := range []string{alice.Run("list"), alice.Run("-C", "clone", "list")} {
		for _, name := range acknowledged {
			if !strings.Contains(listing, name) {
				t.Errorf("%swas acknowledged and lost", name)
			}
		}
	}
}

// smallDisk runs a script with a 12 MiB file system at $DISK, in a mount namespace of its own.
func smallDisk(t *testing.T, user *mcltest.User, script string) ([]byte, error) {
	disk := filepath.Join(user.Dir, "disk")
	if err := os.Mkdir(disk, 0o700); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(mcltest.Need(t, "bwrap"), "--dev-bind", "/", "/", "--size", fmt.Sprint(12<<20), "--tmpfs", disk, "--chdir", disk, "sh", "-ec", script)
	command.Env = append(user.Command().Env, "MCL="+mcltest.Binary(t), "MCL_NO_DAEMON=1")
	return command.CombinedOutput()
}

func TestFullDiskIsSurvived(t *testing.T) {
	alice := mcltest.NewUser(t)
	claimsFile(alice, "many", 20_000)
	output, err := smallDisk(t, alice, `
		"$MCL" init
		"$MCL" add first words
		if "$MCL" import claims ../many.csv; then exit 9; fi
		cat /dev/zero > ballast || true
		if "$MCL" add second words; then exit 9; fi
		"$MCL" status first
		rm ballast
		"$MCL" fsck
		"$MCL" status first`)
	if errors.As(err, new(*exec.ExitError)) || strings.Count(string(output), "[disk_full]") != 2 {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestADaemonBacksUpAFullDisk(t *testing.T) {
	alice := mcltest.NewUser(t)
	output, err := smallDisk(t, alice, `
		unset MCL_NO_DAEMON
		trap '"$MCL" daemon stop' EXIT
		"$MCL" init
		"$MCL" jobs
		"$MCL" add first words
		cat /dev/zero > ballast || true
		"$MCL" backup ../saved`)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	alice.Run("-C", "saved", "status", "first")
}

func TestAStoreMadeAgainUnderItsDaemonWorksAtOnce(t *testing.T) {
	alice := mcltest.NewStore(t)
	alice.Run("jobs")
	alice.Run("add", "old", "words")
	fresh := filepath.Join(alice.Dir, "fresh")
	alice.Run("init", fresh)
	if err := errors.Join(os.RemoveAll(workspace.Root(alice.Dir).Path()), os.Rename(workspace.Root(fresh).Path(), workspace.Root(alice.Dir).Path())); err != nil {
		t.Fatal(err)
	}
	alice.Run("add", "new", "words")
}
