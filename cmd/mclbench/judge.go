package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

func init() {
	benchmarks["judge"] = benchJudge
	benchmarks["judge-memory"] = benchJudgeMemory
}

// An attempt is a line of a batch.
type attempt struct {
	ID        int    `json:"id"`
	Statement string `json:"statement"`
	Proof     string `json:"proof"`
}

// honestProofs are statements and their proofs, from a one-liner to inductions. K makes each copy distinct.
var honestProofs = [][2]string{
	{"theorem t (a b : Nat) (h : a + K < b) : a + 1 < b + K", "by omega"},
	{"theorem t (xs : List Nat) : (xs ++ [K]).reverse.head? = some K", "by simp"},
	{"theorem t : ∀ n : Fin 12, (n.val * K) % 2 = 0 ∨ n.val % 2 = 1", "by decide"},
	{"theorem t (p : Nat → Prop) (h : ∀ n, p n ∧ p (n + K)) : ∃ n, p (n + K)", "⟨0, (h 0).2⟩"},
	{"theorem t (a b : Int) : (a + K * b) * (a - K * b) = a * a - K * K * b * b", "by grind"},
	{"def weight : List Nat → Nat\n  | [] => 0\n  | _ :: xs => weight xs + K\n\ntheorem t (xs : List Nat) : weight xs = K * xs.length",
		"by\n  induction xs with\n  | nil => rfl\n  | cons x xs ih => simp [weight, ih, Nat.mul_add]"},
	{"def tri : Nat → Nat\n  | 0 => K\n  | n + 1 => tri n + (n + 1)\n\ntheorem t (n : Nat) : 2 * tri n = n * (n + 1) + 2 * K",
		"by\n  induction n with\n  | zero => rfl\n  | succ k ih => simp only [tri]; grind"},
}

func attemptsOver(module string, count int) []attempt {
	attempts := make([]attempt, count)
	for i := range attempts {
		attempts[i] = attemptAt(module, honestProofs[i%len(honestProofs)], i)
	}
	return attempts
}

func attemptAt(module string, pair [2]string, i int) attempt {
	head := "import " + module + "\n\n" + strings.ReplaceAll(pair[0], "K", strconv.Itoa(i+2)) + " := "
	return attempt{i, head + "sorry\n", head + pair[1] + "\n"}
}

// onAllCores times n pieces of work, as many at once as there are cores.
func onAllCores(n int, work func(i int) error) (time.Duration, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	started := time.Now()
	for i := range n {
		group.Go(func() error { return work(i) })
	}
	err := group.Wait()
	return time.Since(started), err
}

func benchJudge(b *bench) error {
	toolchain, err := lean.Find(b.dir, os.Getenv)
	if err != nil {
		return err
	}
	// The helper is built once for each toolchain, and is no part of the measure. Loading the imports is.
	if _, err := b.run("mcl", "toolchain", "install"); err != nil {
		return err
	}
	note("cores, Lean", "%d, %s", runtime.GOMAXPROCS(0), toolchain.Version)
	for _, module := range []string{"Std", "Lean"} {
		attempts := attemptsOver(module, b.size(203))
		compiled, rechecked, err := b.plainLean(toolchain, attempts)
		if err != nil {
			return err
		}
		ours, err := b.batch(attempts, func(int) error { return nil })
		if err != nil {
			return err
		}
		replayed, err := replayAll(toolchain, attempts)
		if err != nil {
			return err
		}
		what := fmt.Sprintf("%d proofs, import %s: ", len(attempts), module)
		atLeast(what+"lean and leanchecker", ours, compiled+rechecked, 5)
		atLeast(what+"lean alone", ours, compiled, 3)
		atLeast(what+"replay, against both", replayed, compiled+rechecked, 20)
	}
	return nil
}

// plainLean times lean on each proof file, and then leanchecker on each. Neither reads the statement.
func (b *bench) plainLean(toolchain lean.Toolchain, attempts []attempt) (compiled, rechecked time.Duration, err error) {
	run := func(program string, args ...string) error {
		command := b.command(filepath.Join(toolchain.Root, "bin", program), args...)
		command.Env = append(command.Env, "LEAN_PATH="+b.dir, "LEAN_SYSROOT="+toolchain.Root)
		_, err := measure(command)
		return err
	}
	module := func(i int) string { return fmt.Sprintf("P%06d", i) }
	for i, a := range attempts {
		if err := os.WriteFile(b.path(module(i)+".lean"), []byte(a.Proof), 0o600); err != nil {
			return 0, 0, err
		}
	}
	compiled, err = onAllCores(len(attempts), func(i int) error { return run("lean", "-o", module(i)+".olean", module(i)+".lean") })
	if err != nil {
		return 0, 0, err
	}
	rechecked, err = onAllCores(len(attempts), func(i int) error { return run("leanchecker", module(i)) })
	return compiled, rechecked, err
}

// batch times one check --batch from a cold start, and calls answered after each accepted line.
func (b *bench) batch(attempts []attempt, answered func(count int) error) (time.Duration, error) {
	var lines bytes.Buffer
	for _, a := range attempts {
		if err := json.NewEncoder(&lines).Encode(a); err != nil {
			return 0, err
		}
	}
	command := b.command("mcl", "check", "--batch", "-", "--no-cache")
	command.Stdin, command.Stderr = &lines, os.Stderr
	out, err := command.StdoutPipe()
	if err != nil {
		return 0, err
	}
	started := time.Now()
	if err := command.Start(); err != nil {
		return 0, err
	}
	answers := json.NewDecoder(bufio.NewReader(out))
	for i := 0; i < len(attempts) && err == nil; i++ {
		var answer struct{ Verdict, Detail string }
		if err = answers.Decode(&answer); err == nil && answer.Verdict != string(object.Accepted) {
			err = fmt.Errorf("proof %d is %s: %s", i, answer.Verdict, answer.Detail)
		} else if err == nil {
			err = answered(i + 1)
		}
	}
	spent := time.Since(started)
	if err != nil {
		_ = command.Process.Kill()
	}
	err = errors.Join(err, command.Wait())
	_, stopErr := b.run("mcl", "daemon", "stop")
	return spent, errors.Join(err, stopErr)
}

// replayAll times the replay of every proof's terms by a judge that has loaded nothing yet.
func replayAll(toolchain lean.Toolchain, attempts []attempt) (time.Duration, error) {
	ctx, env := context.Background(), lean.Environment{Toolchain: toolchain}
	var axioms []object.Axiom
	for _, name := range object.StandardAxioms() {
		axioms = append(axioms, object.Axiom{Name: name})
	}
	author, auditor := lean.NewJudge(lean.Options{NoCache: true}), lean.NewJudge(lean.Options{NoCache: true})
	defer auditor.Close()
	verdicts := make([]lean.Verdict, len(attempts))
	_, err := onAllCores(len(attempts), func(i int) (err error) {
		verdicts[i], err = author.Check(ctx, lean.Request{Env: env, Statement: []byte(attempts[i].Statement), Proof: []byte(attempts[i].Proof), Axioms: axioms})
		return err
	})
	if err := errors.Join(err, author.Close()); err != nil {
		return 0, err
	}
	return onAllCores(len(attempts), func(i int) error {
		stored := verdicts[i]
		v, err := auditor.Replay(ctx, lean.Replay{Env: env, Terms: stored.Terms, Theorem: stored.Theorem, StatementHash: stored.StatementHash, Axioms: axioms})
		if err == nil && v.Outcome != object.Accepted {
			err = fmt.Errorf("the replay of proof %d is %s: %s", i, v.Outcome, v.Detail)
		}
		return err
	})
}

// benchJudgeMemory compares the memory of the daemon and all its helpers early and late in a long batch.
func benchJudgeMemory(b *bench) error {
	if runtime.GOOS != "linux" {
		note("judge memory", "measured on Linux only")
		return nil
	}
	attempts := attemptsOver("Std", max(b.size(2000), 20))
	var daemon agentAnswer
	var samples []int64
	_, err := b.batch(attempts, func(int) (err error) {
		if daemon.PID == 0 {
			daemon, err = b.ask("daemon", "status")
		}
		samples = append(samples, familyMemory(strconv.Itoa(daemon.PID)))
		return err
	})
	if err != nil {
		return err
	}
	reportFlat(len(attempts), samples)
	return nil
}

// reportFlat compares memory early and late. Workers come and go, so each figure is the mean over a tenth of the samples.
func reportFlat(proofs int, samples []int64) {
	tenth := len(samples) / 10
	early, late := mean(samples[tenth:2*tenth]), mean(samples[len(samples)-tenth:])
	report(fmt.Sprintf("%d proofs: memory, last tenth / second tenth", proofs),
		fmt.Sprintf("%d MiB / %d MiB = %.2fx", late>>20, early>>20, float64(late)/float64(early)), "at most 1.2x", early > 0 && 10*late <= 12*early)
}

func mean(values []int64) (sum int64) {
	for _, value := range values {
		sum += value
	}
	return sum / int64(len(values))
}

// familyMemory adds up the anonymous memory of a process and its descendants. A page that they share counts for each.
func familyMemory(pid string) int64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status") // It may have just ended.
	_, line, _ := strings.Cut(string(status), "RssAnon:")
	var kib int64
	_, _ = fmt.Sscan(line, &kib)
	total := kib << 10
	for _, child := range childrenOf(pid) {
		total += familyMemory(child)
	}
	return total
}

func childrenOf(pid string) (children []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		pids, _ := os.ReadFile(list)
		children = append(children, strings.Fields(string(pids))...)
	}
	return children
}
