package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

func init() {
	benchmarks["judge-repl"] = benchREPL
	benchmarks["judge-serial"] = benchSerial
}

// A partner is a running program that answers one JSON request at a time.
type partner struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

func startPartner(command *exec.Cmd) (*partner, error) {
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	command.Stderr = os.Stderr
	return &partner{command, in, json.NewDecoder(bufio.NewReader(out))}, command.Start()
}

// send ends a request with an empty line, which the REPL needs and a batch ignores.
func (p *partner) send(request any) error {
	line, err := json.Marshal(request)
	if err == nil {
		_, err = p.in.Write(append(line, "\n\n"...))
	}
	return err
}

func (p *partner) ask(request, answer any) error {
	if err := p.send(request); err != nil {
		return err
	}
	return p.out.Decode(answer)
}

func (p *partner) stop() { _, _ = p.in.Close(), p.command.Wait() }

func (p *partner) cpu() time.Duration {
	all, _ := familyCPU(strconv.Itoa(p.command.Process.Pid))
	return all
}

// startBatch keeps a batch open in a process of its own, so that all of its work is that process's or its descendants'.
func (b *bench) startBatch() (*partner, error) {
	if _, err := b.run("mcl", "toolchain", "install"); err != nil {
		return nil, err
	}
	command := b.command("mcl", "check", "--batch", "-")
	command.Env = append(command.Env, "MCL_NO_DAEMON=1")
	return startPartner(command)
}

func (p *partner) expectAccepted(cached bool) error {
	var answer struct {
		Verdict, Detail string
		Cached          bool
	}
	if err := p.out.Decode(&answer); err != nil {
		return err
	}
	if answer.Verdict != string(object.Accepted) || answer.Cached != cached {
		return fmt.Errorf("a proof is %s (cached: %t): %s", answer.Verdict, answer.Cached, answer.Detail)
	}
	return nil
}

// replAccepts runs a file's body in the REPL's first environment, which has its import.
func (p *partner) replAccepts(file string) error {
	_, body, _ := strings.Cut(file, "\n")
	var answer struct {
		Message  string
		Messages []struct{ Severity, Data string }
	}
	if err := p.ask(struct {
		Cmd string `json:"cmd"`
		Env int    `json:"env"`
	}{body, 0}, &answer); err != nil {
		return err
	}
	for _, m := range answer.Messages {
		if m.Severity == "error" {
			answer.Message = m.Data
		}
	}
	if answer.Message != "" {
		return errors.New("the REPL refused a proof: " + answer.Message)
	}
	return nil
}

// joined writes n pieces, for i from 0, with a separator between them.
func joined(n int, separator string, piece func(i int) string) string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = piece(i)
	}
	return strings.Join(pieces, separator)
}

// heavyProofs each take 1 to 5 s. K makes each copy distinct.
func heavyProofs() [][3]string {
	variables := func(n int) string { return joined(n, " ", func(i int) string { return fmt.Sprint("x", i) }) }
	sum := func(n int) string { return joined(n, " + ", func(i int) string { return fmt.Sprint("x", i) }) }
	const cases, terms = 8, 6
	return [][3]string{
		{"omega", fmt.Sprintf("theorem t (%s : Nat) %s : %s ≤ %d * (K + 3)", variables(cases),
			joined(cases, " ", func(i int) string { return fmt.Sprintf("(h%d : x%[1]d = K ∨ x%[1]d + 1 = K + %d)", i, i%3+2) }), sum(cases), cases), "by omega"},
		{"grind", fmt.Sprintf("theorem t (%s : Nat) %s : (%s + %d * K) %% 2 = 0", variables(terms),
			joined(terms, " ", func(i int) string { return fmt.Sprintf("(h%d : x%[1]d = K ∨ x%[1]d = K + %d)", i, 2*i+2) }), sum(terms), terms), "by grind"},
		{"decide +kernel", "theorem t : ∀ a b : Fin 60, (a.val * b.val + K) % 7 = ((a.val % 7) * (b.val % 7) + K) % 7", "by decide +kernel"},
	}
}

// benchREPL compares CPU time with the Lean REPL's, which reuses one environment and reads no statement.
// The two take each proof in turn, so other load on the machine falls on both.
func benchREPL(b *bench) error {
	if b.repl == "" || runtime.GOOS != "linux" {
		note("judge beside the REPL", "measured on Linux only, and with -repl PROGRAM")
		return nil
	}
	toolchain, err := lean.Find(b.dir, os.Getenv)
	if err != nil {
		return err
	}
	command := b.command(b.repl)
	command.Env = append(command.Env, "LEAN_SYSROOT="+toolchain.Root, "PATH="+filepath.Join(toolchain.Root, "bin"))
	repl, err := startPartner(command)
	if err != nil {
		return err
	}
	defer repl.stop()
	ours, err := b.startBatch()
	if err != nil {
		return err
	}
	defer ours.stop()
	if err := repl.ask(map[string]string{"cmd": "import Std"}, new(struct{})); err != nil {
		return err
	}
	// Each side first takes one round that is not counted.
	compare := func(what string, round int, attempts []attempt, target float64) error {
		var before [2]time.Duration
		for i, a := range attempts {
			if i == round {
				before = [2]time.Duration{ours.cpu(), repl.cpu()}
			}
			if err := errors.Join(repl.replAccepts(a.Proof), ours.send(a)); err != nil {
				return err
			}
			if err := ours.expectAccepted(false); err != nil {
				return err
			}
		}
		n := time.Duration(len(attempts) - round)
		atMost(fmt.Sprintf("CPU for each of %d %s", n, what), (ours.cpu()-before[0])/n, (repl.cpu()-before[1])/n, target)
		return nil
	}
	const samples = 8
	shapes := len(honestProofs)
	distinct := shapes * (1 + b.size(24))
	small := attemptsOver("Std", distinct+shapes*(1+b.size(3)))
	var sampled []attempt
	for _, a := range small[distinct:] {
		for range samples {
			a.Proof += "-- another sample\n"
			sampled = append(sampled, a)
		}
	}
	if err := errors.Join(compare("small proofs", shapes, small[:distinct], 1),
		compare(fmt.Sprintf("small proofs, %d a statement", samples), shapes*samples, sampled, 1)); err != nil {
		return err
	}
	for _, heavy := range heavyProofs() {
		attempts := make([]attempt, 1+b.size(6))
		for i := range attempts {
			attempts[i] = attemptAt("Std", [2]string{heavy[1], heavy[2]}, i)
		}
		if err := compare("proofs by "+heavy[0], 1, attempts, 1.15); err != nil {
			return err
		}
	}
	// The first search builds each side's index. The REPL also keeps what later ones add to it.
	searches := make([]attempt, len(searchedGoals)*(1+b.size(5)))
	for i := range searches {
		searches[i] = attemptAt("Std", [2]string{searchedGoals[i%len(searchedGoals)], "by exact?"}, i)
	}
	return compare("warm proofs by exact?", len(searchedGoals), searches, 1.15)
}

var searchedGoals = []string{
	"theorem t (a b : Nat) : a * (b + K) = (b + K) * a",
	"theorem t (a b : Nat) (h : a ∣ b) (g : b ∣ K) : a ∣ K",
	"theorem t (xs : List Nat) : (xs.take K).length ≤ K",
	"theorem t (a b : Int) (h : a < b) : a + K < b + K",
}

// benchSerial measures the two parts of a batch that could cap its speed on many cores: forking, and reading and writing its lines.
func benchSerial(b *bench) error {
	if runtime.GOOS != "linux" {
		note("judge's serial share", "measured on Linux only")
		return nil
	}
	ours, err := b.startBatch()
	if err != nil {
		return err
	}
	defer ours.stop()
	pid := strconv.Itoa(ours.command.Process.Pid)
	run := func(attempts []attempt, cached bool) (all, forking time.Duration, err error) {
		allBefore, forkingBefore := familyCPU(pid)
		go func() {
			for _, a := range attempts {
				_ = ours.send(a) // Its answer is then missing.
			}
		}()
		for range attempts {
			if err := ours.expectAccepted(cached); err != nil {
				return 0, 0, err
			}
		}
		all, forking = familyCPU(pid)
		n := time.Duration(len(attempts))
		return (all - allBefore) / n, (forking - forkingBefore) / n, nil
	}
	shapes := len(honestProofs)
	attempts := attemptsOver("Std", shapes*(2+b.size(50)))
	if _, _, err := run(attempts[:2*shapes], false); err != nil {
		return err
	}
	all, forking, err := run(attempts[2*shapes:], false)
	if err != nil {
		return err
	}
	// A line that is answered from memory goes through all that a batch does one line at a time, and more.
	inTurn, _, err := run(slices.Repeat(attempts, 20), true)
	if err != nil {
		return err
	}
	note("CPU for one small proof", "%s", round(all))
	note("forking and collecting its workers", "%s = %.1f%%, so one forker serves %d cores, and 64 need %d",
		round(forking), 100*float64(forking)/float64(all), all/max(forking, 1), 64*forking/all+1)
	report("at most this is done one line at a time", fmt.Sprintf("%s = %.2f%%, enough for %d cores", round(inTurn), 100*float64(inTurn)/float64(all), all/max(inTurn, 1)),
		"at least 64", all >= 64*inTurn)
	return nil
}

// familyCPU adds up the CPU time of a process and all its descendants, living or collected, and that of the fork servers among them.
func familyCPU(pid string) (all, forking time.Duration) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // It may have just ended.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 15 {
		return 0, 0
	}
	ticks := func(i int) time.Duration {
		n, _ := strconv.Atoi(fields[i])
		return time.Duration(n) * 10 * time.Millisecond
	}
	all = ticks(11) + ticks(12) + ticks(13) + ticks(14)
	// A worker or a checker leaves its server's process group, and a forker stays.
	if group, session := fields[2], fields[3]; group == session && strings.Contains(string(stat), "(mcl-lean)") {
		forking = ticks(11) + ticks(12)
	}
	for _, child := range childrenOf(pid) {
		childAll, childForking := familyCPU(child)
		all, forking = all+childAll, forking+childForking
	}
	return all, forking
}
