package checks_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

const slurmConfig = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[2]d
SlurmdPort=%[3]d
SlurmUser=%[4]s
SlurmdUser=%[4]s
AuthInfo=socket=%[5]s/munge.sock
StateSaveLocation=%[5]s/state
SlurmdSpoolDir=%[5]s/spool
SlurmctldPidFile=%[5]s/controller.pid
SlurmdPidFile=%[5]s/node.pid
SlurmctldLogFile=%[5]s/slurm.log
SlurmdLogFile=%[5]s/slurm.log
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
NodeName=%[1]s NodeAddr=%[6]s CPUs=2
PartitionName=all Nodes=ALL Default=YES
`

func freePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

// startSlurm runs a one-node cluster with its own key, and returns its folder.
func startSlurm(t *testing.T) string {
	munged, controller, node := mcltest.Need(t, "munged"), mcltest.Need(t, "slurmctld"), mcltest.Need(t, "slurmd")
	dir := must(os.MkdirTemp("", "slurm")) // a socket's path must be short
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	in := func(name string) string { return filepath.Join(dir, name) }
	// Slurm listens at the address of the machine's own name.
	host := must(os.Hostname())
	address := must(net.ResolveIPAddr("ip4", host)).String()
	host, _, _ = strings.Cut(host, ".")
	config := fmt.Sprintf(strings.Replace(slurmConfig, "127.0.0.1", address, 1), host, freePort(), freePort(), must(user.Current()).Username, dir, address)
	must(dir, os.WriteFile(in("slurm.conf"), []byte(config), 0o600))
	must(dir, os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
	must(dir, os.Mkdir(in("spool"), 0o700))
	t.Setenv("SLURM_CONF", in("slurm.conf"))
	start := func(program string, args ...string) {
		server := exec.Command(program, args...)
		must(server, server.Start())
		t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	}
	start(munged, "--foreground", "--force", "--socket="+in("munge.sock"), "--key-file="+in("munge.key"), "--pid-file="+in("munge.pid"), "--seed-file="+in("munge.seed"))
	await(t, dir, func() bool { _, err := os.Stat(in("munge.sock")); return err == nil })
	start(controller, "-D")
	start(node, "-D")
	await(t, dir, func() bool {
		state, _ := exec.Command("sinfo", "-h", "-o", "%t").Output()
		return strings.TrimSpace(string(state)) == "idle"
	})
	return dir
}

func await(t *testing.T, dir string, ready func() bool) {
	for deadline := time.Now().Add(90 * time.Second); !ready(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(dir, "slurm.log"))
			t.Fatalf("Slurm did not start:\n%s", log)
		}
	}
}

func TestSlurmReplaysAReleaseAndServesATrainer(t *testing.T) {
	sbatch := mcltest.Need(t, "sbatch")
	dir := startSlurm(t)
	alice := mcltest.NewStore(t)
	for n := range 3 {
		name := fmt.Sprint("sum-", n)
		alice.Run("add", name, "A sum.", "--lean", alice.Write("S.lean", fmt.Sprintf("theorem sum : %d + 1 = %d := sorry", n, n+1)))
		alice.Run("check", name, "--by", "rfl")
	}
	alice.Run("release", "build", "v1")
	alice.Key("worker")
	script := alice.Write("job.sh", "#!/bin/sh\nexec \"$MCL\" fsck v1.mclpack --replay --results shards --key worker\n")
	job := exec.Command(sbatch, "--wait", "--array=0-1", "--output=slurm.out", script)
	job.Dir, job.Env = alice.Dir, append(os.Environ(), "MCL="+mcltest.Binary(t))
	if output, err := job.CombinedOutput(); err != nil {
		said, _ := os.ReadFile(filepath.Join(alice.Dir, "slurm.out"))
		t.Fatalf("%v\n%s%s%s", err, output, said, must(os.ReadFile(filepath.Join(dir, "slurm.log"))))
	}
	merged := alice.Run("verify", "merge", "shards", "--signer", "worker.pub")
	if !strings.Contains(merged, "in 2 shards") || strings.Count(merged, "a proof replayed here") != 3 {
		t.Errorf("merged:\n%s", merged)
	}

	// The manual's job script, with a trainer that asks for one reward.
	page := string(must(os.ReadFile(filepath.Join(mcltest.Checkout(), "docs", "service.md"))))
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
	}
	alice.Write("rewards.py", block("python"))
	alice.Write("train.py", `print("rewards", __import__("rewards").rewards({"statement": "theorem t : 1 < 2 := by"}, ["decide", "sorry"]))`)
	job = exec.Command(sbatch, "--wait", "--output=train.out", alice.Write("train.sh", strings.ReplaceAll(block("bash"), ":8000", fmt.Sprint(":", freePort()))))
	job.Dir, job.Env = alice.Dir, append(os.Environ(), "no_proxy=127.0.0.1", "PATH="+filepath.Dir(mcltest.Binary(t))+":"+os.Getenv("PATH"))
	output, err := job.CombinedOutput()
	if said, _ := os.ReadFile(filepath.Join(alice.Dir, "train.out")); err != nil || !strings.Contains(string(said), "rewards [1.0, 0.0]") {
		t.Errorf("%v\n%s%s", err, output, said)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
