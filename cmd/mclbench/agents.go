package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

func init() { benchmarks["agents"] = benchAgents }

// fields are a tool call's arguments.
type fields map[string]any

// An agent is the official SDK's client on its own `mcl serve`.
type agent struct{ *sdk.ClientSession }

func (b *bench) agent(name string) (agent, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "mclbench", Version: "1"}, nil)
	session, err := client.Connect(context.Background(), &sdk.CommandTransport{Command: b.command("mcl", "serve", "--as", name)}, nil)
	return agent{session}, err
}

// An agentAnswer has the fields of any answer that the benchmark reads.
type agentAnswer struct {
	Run, Outcome, Verdict, CID string
	PID                        int
	Results                    []struct{ Name string }
	Counts                     map[string]int
	Entities                   map[string]int
	Error                      *object.Error
}

func readAnswer(text []byte) (answer agentAnswer, err error) {
	if err := json.Unmarshal(text, &answer); err != nil {
		return answer, fmt.Errorf("%w: %s", err, text)
	} else if answer.Error != nil {
		return answer, answer.Error
	}
	return answer, nil
}

func (a agent) call(action string, arguments fields) (agentAnswer, error) {
	tool, verb, _ := strings.Cut(action, ".")
	arguments["action"] = verb
	result, err := a.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return agentAnswer{}, err
	}
	return readAnswer([]byte(result.Content[0].(*sdk.TextContent).Text))
}

func (b *bench) ask(args ...string) (agentAnswer, error) {
	output, _ := b.command("mcl", append(args, "--json")...).Output() // the JSON says what went wrong
	return readAnswer(output)
}

func benchAgents(b *bench) error {
	for _, setUp := range []string{"init", "doctor"} {
		if _, err := b.run("mcl", setUp); err != nil {
			return err
		}
	}
	defer func() { _, _ = b.run("mcl", "daemon", "stop") }()
	lead, err := b.agent("lead")
	if err != nil {
		return err
	}
	defer func() { _ = lead.Close() }()
	claims := attemptsOver("Init", max(b.size(100), len(honestProofs)))
	runs := make([][3]string, len(claims))
	for i, claim := range claims {
		name := fmt.Sprint("claim-", i)
		if _, err := lead.call("claim.propose", fields{"ref": name, "text": fmt.Sprint("A fact about numbers and lists, number ", i), "lean": claim.Statement}); err != nil {
			return err
		}
		for purpose := range runs[i] {
			started, err := lead.call("research.start", fields{"ref": name})
			if runs[i][purpose] = started.Run; err != nil {
				return err
			}
		}
	}
	// queue submits one investigation of each claim. A comment keeps it out of the judge's cache.
	queue := func(purpose int) error {
		for i, claim := range claims {
			if _, err := lead.call("research.submit", fields{"run": runs[i][purpose], "proof": fmt.Sprint(claim.Proof, "-- queued ", purpose), "queue": true}); err != nil {
				return err
			}
		}
		return nil
	}
	if err := compareSubmit(lead, claims[:min(len(claims), 4*len(honestProofs))], runs); err != nil {
		return err
	}
	if err := b.compareSearch(lead, func() error { return queue(1) }); err != nil {
		return err
	}
	return b.crowd(lead, func() error { return queue(2) })
}

// compareSubmit takes turns, so that both meet the same warmth and the same load.
func compareSubmit(a agent, claims []attempt, runs [][3]string) error {
	var took [2]time.Duration
	for i, claim := range claims {
		for turn := range 2 {
			side := (i + turn) % 2
			action, arguments := "verify.check", fields{"ref": fmt.Sprint("claim-", i), "proof": claim.Proof + "-- checked"}
			if side == 1 {
				action, arguments = "research.submit", fields{"run": runs[i][0], "proof": claim.Proof + "-- submitted"}
			}
			started := time.Now()
			answer, err := a.call(action, arguments)
			if took[side] += time.Since(started); err != nil || answer.Verdict != "accepted" && answer.Outcome != "proof_checked" {
				return errors.Join(err, fmt.Errorf("%s of claim %d: %+v", action, i, answer))
			}
		}
	}
	count := time.Duration(len(claims))
	atMost("research.submit against verify.check", took[1]/count, took[0]/count, 1.2)
	return nil
}

func (b *bench) compareSearch(a agent, queue func() error) error {
	// sample searches at an agent's pace until more says to stop.
	sample := func(more func(done int) bool) (samples []time.Duration, err error) {
		for more(len(samples)) {
			started := time.Now()
			found, err := a.call("query.search", fields{"query": "numbers lists"})
			if samples = append(samples, time.Since(started)); err != nil || len(found.Results) == 0 {
				return nil, errors.Join(err, errors.New("the search found nothing"))
			}
			time.Sleep(5 * time.Millisecond)
		}
		return samples, nil
	}
	idle, err := sample(func(done int) bool { return done < b.size(500) })
	if err = errors.Join(err, queue()); err != nil {
		return err
	}
	var drained atomic.Bool
	var draining errgroup.Group
	draining.Go(func() error {
		defer drained.Store(true)
		_, err := b.ask("jobs", "--wait", "1h")
		return err
	})
	busy, err := sample(func(done int) bool { return done == 0 || !drained.Load() })
	if err = errors.Join(err, draining.Wait()); err != nil {
		return err
	}
	atMost(fmt.Sprintf("search p99, Lean busy (%d) against idle (%d)", len(busy), len(idle)), percentile(busy, 0.99), percentile(idle, 0.99), 5)
	return nil
}

// A crowdClient adds a claim, or edits one from the head that it expects, and searches.
type crowdClient struct {
	write  func(name, text, expect string) error
	search func() error
}

func (b *bench) cliClient() crowdClient {
	return crowdClient{func(name, text, expect string) error {
		_, err := b.ask("add", name, text, "--expect", expect)
		return err
	}, func() error {
		_, err := b.ask("search", "numbers")
		return err
	}}
}

func (a agent) crowdClient() crowdClient {
	return crowdClient{func(name, text, expect string) error {
		_, err := a.call("claim.propose", fields{"ref": name, "text": text, "expect": expect})
		return err
	}, func() error {
		_, err := a.call("query.search", fields{"query": "numbers"})
		return err
	}}
}

// crowd sets 25 clients on a store whose queue is full.
func (b *bench) crowd(lead agent, queue func() error) error {
	clients := make([]crowdClient, 25)
	for i := range clients {
		if clients[i] = b.cliClient(); i%2 == 0 {
			a, err := b.agent(fmt.Sprint("agent-", i))
			if err != nil {
				return err
			}
			defer func() { _ = a.Close() }()
			clients[i] = a.crowdClient()
		}
	}
	contested, err := lead.call("claim.propose", fields{"ref": "contested", "text": "The first wording."})
	before, statsErr := b.ask("stats")
	if err = errors.Join(err, statsErr, queue()); err != nil {
		return err
	}
	waiting, err := b.ask("jobs")
	if err != nil {
		return err
	}
	rounds, started := b.size(20), time.Now()
	var failures, winners atomic.Int64
	var group errgroup.Group
	for i, client := range clients {
		group.Go(func() error {
			results := []error{client.write("contested", fmt.Sprint("The wording of client ", i), contested.CID)}
			if results[0] == nil {
				winners.Add(1)
			} else if object.HasCode(results[0], refs.CodeStale) {
				results = nil
			}
			for round := range rounds {
				results = append(results, client.write(fmt.Sprint("note-", i, "-", round), fmt.Sprint("Remark ", round, " of ", i), ""), client.search())
			}
			for _, err := range results {
				if err != nil && failures.Add(1) <= 3 {
					fmt.Fprintln(os.Stderr, err)
				}
			}
			return nil
		})
	}
	_ = group.Wait() // failures are counted
	elapsed := time.Since(started)
	jobs, err := b.ask("jobs", "--wait", "1h")
	after, statsErr := b.ask("stats")
	if err = errors.Join(err, statsErr); err != nil {
		return err
	}
	calls, lost := len(clients)*(2*rounds+1), len(clients)*rounds-(after.Entities["claim"]-before.Entities["claim"])
	note("25 clients, CLI and MCP", "%d calls in %s, from %d jobs in the queue", calls, round(elapsed), waiting.Counts["queued"]+waiting.Counts["running"])
	report("errors and lost writes", fmt.Sprintf("%d and %d", failures.Load(), lost), "none", failures.Load() == 0 && lost == 0)
	report("winners among 25 writers from one head", fmt.Sprint(winners.Load()), "exactly 1", winners.Load() == 1)
	report("jobs", fmt.Sprint(jobs.Counts), "all succeeded", len(jobs.Counts) == 1 && jobs.Counts["succeeded"] > 0)
	return nil
}
