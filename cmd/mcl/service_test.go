package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
)

const serviceToken = "a token of some length"

// startService returns the address of a server, and what stops it.
func startService(t *testing.T, user *mcltest.User) (address string, stop func() error) {
	server := user.Command("serve", "--api", "127.0.0.1:0", "--cpu", "20s", "--jobs", "2", "--queue", "64")
	notes := bufio.NewReader(Must(server.StderrPipe()))
	Check(server.Start())
	stop = func() error {
		_ = server.Process.Signal(os.Interrupt)
		return server.Wait()
	}
	t.Cleanup(func() { _ = stop() })
	for {
		if found := regexp.MustCompile(`http://(\S+)`).FindStringSubmatch(Must(notes.ReadString('\n'))); found != nil {
			return found[1], stop
		}
	}
}

func fetch(url string) (string, error) {
	r := Must(http.NewRequest(http.MethodGet, url, nil))
	r.Header.Set("Authorization", "Bearer "+serviceToken)
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	return string(Must(io.ReadAll(reply.Body))), nil
}

// The configuration, the client and the transcript are the manual's own.
func TestTwoServicesBehindNginx(t *testing.T) {
	t.Parallel()
	nginx, python, page := mcltest.Need(t, "nginx"), mcltest.Need(t, "python3"), readDoc(t, "docs/service.md")
	mcltest.Need(t, "curl")
	user := mcltest.NewUser(t)
	user.Env = append(user.Env, "MCL_TOKEN="+serviceToken)
	first, stopFirst := startService(t, user)
	second, _ := startService(t, user)
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	front := listener.Addr().String()
	Check(listener.Close())

	var temporary strings.Builder
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		fmt.Fprintf(&temporary, "%s_temp_path %[1]s;\n", kind)
	}
	site := strings.NewReplacer("node1:8000", first, "node2:8000", second, "listen 8000", "listen "+front).Replace(blocksOf(page, "nginx")[0])
	config := user.Write("nginx.conf", "daemon off; master_process off; pid nginx.pid; events {}\nhttp { access_log off;\n"+temporary.String()+site+"}")
	balancer := exec.Command(nginx, "-p", user.Dir, "-e", "stderr", "-c", config)
	balancer.Stderr = t.Output()
	Check(balancer.Start())
	t.Cleanup(func() { _, _ = balancer.Process.Kill(), balancer.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, err := fetch("http://" + front + "/health"); err == nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}

	user.Write("rewards.py", blocksOf(page, "python")[0])
	train := func() {
		client := exec.Command(python, "-c", `from concurrent.futures import ThreadPoolExecutor
from rewards import rewards
def one(n): return rewards({"formal_statement": f"theorem t : {n} < 99 := by\n"}, ["  decide", "  sorry"])
print(set(map(tuple, ThreadPoolExecutor(8).map(one, range(16)))))`)
		client.Dir, client.Env = user.Dir, append(user.Command().Env, "MCL_URL=http://"+front, "no_proxy=127.0.0.1")
		if said, err := client.CombinedOutput(); err != nil || string(said) != "{(1.0, 0.0)}\n" {
			t.Fatalf("%v: %s", err, said)
		}
	}
	train()
	for _, address := range []string{first, second} {
		if metrics := Must(fetch("http://" + address + "/metrics")); !strings.Contains(metrics, `verdict="accepted"`) {
			t.Errorf("one server got no work:\n%s", metrics)
		}
	}
	Check(stopFirst())
	train()

	user.Env = append(user.Env, "MCL_TOKEN=", "no_proxy=127.0.0.1")
	alone, _ := startService(t, user)
	replay(t, user, strings.ReplaceAll(strings.Join(blocksOf(page, "console"), ""), "127.0.0.1:8000", alone))
	if _, said, exit := user.Try("serve", "--api", alone); exit != 2 || !strings.Contains(said, "cannot_listen") {
		t.Errorf("a port that is taken gave exit %d: %s", exit, said)
	}
}
