package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
)

func init() { benchmarks["service"] = benchService }

// benchService has 64 clients send distinct attempts, one to a request and eight to a statement, of which every fifth
// is wrong. No request is sent twice. The proofs are the smallest, so that the service has most to do.
func benchService(b *bench) error {
	if runtime.GOOS != "linux" {
		note("service", "measured on Linux only")
		return nil
	}
	if _, err := b.run("mcl", "toolchain", "install"); err != nil {
		return err
	}
	server := b.command("mcl", "serve", "--api", "127.0.0.1:0")
	server.Env = append(server.Env, "MCL_TOKEN=")
	notes, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() }()
	said, _ := bufio.NewReader(notes).ReadString('\n')
	address := regexp.MustCompile(`http://\S+`).FindString(said)
	if address == "" {
		return fmt.Errorf("the server said %q", said)
	}

	const clients = 64
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	attempts, pid := make([]attempt, max(b.size(10000), 200)), strconv.Itoa(server.Process.Pid)
	for i := range attempts {
		attempts[i] = attemptAt("Init", honestProofs[3], i/8)
		attempts[i].ID, attempts[i].Proof = i, fmt.Sprintf("%s-- sample %d\n", attempts[i].Proof, i)
	}
	var mu sync.Mutex
	var memory []int64
	var failures []error
	var group errgroup.Group
	group.SetLimit(clients)
	started := time.Now()
	for _, a := range attempts {
		group.Go(func() error {
			err := askService(client, address, a)
			mu.Lock()
			defer mu.Unlock()
			if a.ID%10 == 0 {
				memory = append(memory, familyMemory(pid))
			}
			if err != nil {
				failures = append(failures, err)
			}
			return nil
		})
	}
	_ = group.Wait()
	for _, err := range failures[:min(len(failures), 3)] {
		note("failed", "%v", err)
	}
	report(fmt.Sprintf("%d requests from %d clients", len(attempts), clients),
		fmt.Sprintf("%d lost or wrong, in %s", len(failures), round(time.Since(started))), "none", len(failures) == 0)
	reportFlat(len(attempts), memory)
	return nil
}

func askService(client *http.Client, address string, a attempt) error {
	want := object.Accepted
	if a.ID%5 == 4 {
		want, a.Proof = object.Rejected, strings.Replace(a.Statement, "sorry", fmt.Sprintf("by fail \"%d\"", a.ID), 1)
	}
	line, err := json.Marshal(a)
	if err != nil {
		return err
	}
	reply, err := client.Post(address+"/v1/check", "application/json", bytes.NewReader(line))
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	var answer struct {
		ID      int
		Verdict object.Outcome
		Detail  string
	}
	if err := json.NewDecoder(reply.Body).Decode(&answer); err != nil || answer.ID != a.ID || answer.Verdict != want {
		return fmt.Errorf("request %d: %s %+v (%v)", a.ID, reply.Status, answer, err) //nolint:errorlint // It may be nil.
	}
	return nil
}
