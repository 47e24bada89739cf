package mcp_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/object"
)

func killDaemon(t *testing.T, user *mcltest.User) {
	t.Helper()
	var status struct{ PID int }
	user.JSON(&status, "daemon", "status")
	process, err := os.FindProcess(status.PID)
	if status.PID == 0 || err != nil || process.Kill() != nil {
		t.Fatalf("no daemon to kill: %+v, %v", status, err)
	}
}

func propose(agent *mcltest.Agent, name, statement string) {
	agent.Call(nil, "claim.propose", args{"ref": name, "text": statement, "lean": "theorem goal " + statement + " := sorry", "campaign": "night"})
}

type jobs struct {
	Counts map[string]int
	Jobs   []runs.JobView
}

func awaitRunning(t *testing.T, user *mcltest.User) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		var listed jobs
		if user.JSON(&listed, "jobs"); listed.Counts["running"] > 0 {
			return
		}
	}
	t.Fatal("no job ran")
}

// workThrough is the scripted agent. It returns how many steps it sent.
func workThrough(t *testing.T, agent *mcltest.Agent, leased func()) (steps int) {
	for {
		var lease struct {
			Leased bool
			Run    string
		}
		if agent.Call(&lease, "research.lease", args{"campaign": "night"}); !lease.Leased {
			return steps
		}
		leased()
		state := "open"
		for _, move := range []args{{"by": "omega"}, {"by": "decide", "refute": true}, {"step": "give_up", "reason": "out of tactics"}} {
			if move["run"] = lease.Run; state == "open" {
				if state = step(t, agent, move).State; move["by"] != nil {
					steps++
				}
			}
		}
	}
}

func TestACampaignOutlivesTwoDaemons(t *testing.T) {
	user := mcltest.NewStore(t)
	user.Run("doctor")
	author := user.Agent("author")
	for i := range 100 {
		switch name := fmt.Sprintf("c%02d", i); {
		case i < 2:
			propose(author, name, fmt.Sprintf("(n : Nat) (h : n + %d < n) : n = 7", i))
		case i < 30:
			propose(author, name, fmt.Sprintf(": %d < 100", i))
		case i < 85:
			propose(author, name, fmt.Sprintf(": ∀ n < 10, n * n < %d", i-29))
		default:
			propose(author, name, fmt.Sprintf("(a b : Nat) : a * b * %d ≤ (a * a + b * b) * %d", i, i))
		}
	}
	agent, milestones := user.Agent("night-shift"), make(chan int, 100)
	var steps int
	var working sync.WaitGroup
	working.Go(func() {
		defer close(milestones)
		steps = workThrough(t, agent, func() { milestones <- 1 })
	})
	leases := 0
	for range milestones {
		if leases++; leases == 30 || leases == 60 {
			awaitRunning(t, user)
			killDaemon(t, user)
		}
	}
	working.Wait()

	var listed jobs
	if user.JSON(&listed, "jobs"); leases != 100 || steps != 170 || listed.Counts["succeeded"] != steps || len(listed.Counts) != 1 {
		t.Errorf("%d leases and %d steps gave the jobs %v", leases, steps, listed.Counts)
	}
	var report runs.Report
	user.JSON(&report, "report", "night")
	if got := fmt.Sprint(report.Claims, len(report.Items), report.Runs, report.Spent.Steps, report.Counts, report.Causes); got != "100 100 100 170 "+
		"map[awaiting_review:83 failed:15 in_progress:0 not_attempted:0 our_faults:0 settled:0 suspicious:2] map[elaboration_failed:15]" {
		t.Errorf("the report has %s", got)
	}
	var stats struct{ Research map[string]int }
	if user.JSON(&stats, "stats"); stats.Research["active"] != 100 || !strings.Contains(report.Items[0].Detail, "contradict") {
		t.Errorf("before any review: %v, led by %+v", stats.Research, report.Items[0])
	}

	key := user.Key("bob")
	user.Run("trust", "add", "bob", key+".pub", "--role", "reviewer")
	user.Run("review", "c10", "--accept", "--key", key)
	user.Run("review", "c50", "--accept", "--key", key)
	if user.JSON(&stats, "stats"); stats.Research["proved"] != 1 || stats.Research["disproved"] != 1 {
		t.Errorf("after two reviews: %v", stats.Research)
	}
	if page := user.Run("report"); !strings.Contains(page, "Reviewed and settled: 2") || !strings.Contains(page, "Results that await review: 81") {
		t.Error(page)
	}
	user.Run("fsck")
}

// slowly keeps Lean busy for a while, at no cost in CPU.
func slowly(milliseconds int) string {
	return fmt.Sprintf("#eval IO.sleep %d\ntheorem goal : 1 < 2 := by decide", milliseconds)
}

func TestJobsFinishOnceAndInOrderOfPriority(t *testing.T) {
	user := mcltest.NewStore(t)
	user.Write("mcl.toml", "[check]\njobs = 1\n")
	user.Run("doctor")
	agent := user.Agent("bot")
	propose(agent, "one", ": 1 < 2")
	queue := func(sent args) string {
		var started struct{ Run string }
		var answer stepAnswer
		agent.Call(&started, "research.start", args{"ref": "one"})
		sent["run"], sent["queue"] = started.Run, true
		agent.Call(&answer, "research.submit", sent)
		return answer.Job
	}
	stuck := queue(args{"proof": slowly(50_000)})
	awaitRunning(t, user)
	killDaemon(t, user)
	awaitRunning(t, user)
	low, high := queue(args{"by": "decide"}), queue(args{"by": "omega", "priority": 5})
	agent.Call(nil, "research.cancel", args{"job": stuck})

	user.Run("jobs", "--wait", "40s")
	show := func(id string) (job runs.JobView) {
		user.JSON(&job, "jobs", "show", id[:8])
		return job
	}
	if job := show(stuck); job.State != object.JobCancelled || job.Attempts != 2 {
		t.Errorf("the job that was interrupted and cancelled: %+v", job)
	}
	if low, high := show(low), show(high); low.State != object.JobSucceeded || high.State != object.JobSucceeded || high.Updated > low.Updated {
		t.Errorf("low: %+v\nhigh: %+v", low, high)
	}
}

func TestASlowCallBecomesAJobThatOutlivesItsClient(t *testing.T) {
	user := mcltest.NewStore(t)
	user.Run("add", "one", "1 < 2", "--lean", user.Write("One.lean", "theorem goal : 1 < 2 := sorry"))
	hasty := user.Agent("hasty", "--patience", "200ms")
	var job runs.JobView
	if hasty.Call(&job, "verify.check", args{"ref": "one", "proof": slowly(1500)}); job.Job.IsZero() || job.State.Final() {
		t.Fatalf("got %+v", job)
	}
	_ = hasty.Server.Kill()
	killDaemon(t, user)
	expectIn(t, user.Agent("next"), "system.job", args{"job": job.Job}, `"state":"succeeded"`, `"verdict":"accepted"`)
	var stats struct{ Entities map[string]int }
	if user.JSON(&stats, "stats"); stats.Entities["evidence"] != 1 {
		t.Errorf("the store has %v", stats.Entities)
	}
}

func TestAVanishedClientLosesOnlyItsLease(t *testing.T) {
	user := mcltest.NewStore(t)
	first, second := user.Agent("first"), user.Agent("second")
	user.Run("doctor")
	propose(first, "one", ": 1 < 2")
	var lost, taken struct {
		Leased bool
		Run    string
	}
	first.Call(&lost, "research.lease", nil)
	expectStep(t, first, "failed", args{"run": lost.Run, "by": "exact nothing"})
	killDaemon(t, user)
	expectIn(t, second, "research.lease", nil, `"leased":false`, `"in_progress":1`)
	second.Refused("lease_held", "research.submit", args{"run": lost.Run, "by": "decide"})
	second.Refused("lease_held", "research.close", args{"run": lost.Run})

	_ = first.Server.Kill()
	_ = first.Wait()
	if doctor := user.Run("doctor"); !strings.Contains(doctor, "1 lease lapsed") {
		t.Error(doctor)
	}
	if second.Call(&taken, "research.lease", nil); !taken.Leased || taken.Run == lost.Run {
		t.Fatalf("got %+v", taken)
	}
	expectIn(t, second, "research.observe", args{"run": lost.Run}, "exact nothing", "the lease of first lapsed")
	user.Agent("first").Refused("lease_held", "research.submit", args{"run": lost.Run, "by": "decide"})
}

func TestAKeyRepeatsNoAnswerThatIsNowRestricted(t *testing.T) {
	user := mcltest.NewStore(t)
	user.Run("add", "one", "zebra")
	agent := user.Agent("bot")
	start := func() args { return args{"ref": "one", "type": "formalize", "idempotency_key": "once"} }
	expectIn(t, agent, "research.start", start(), "zebra")
	expectIn(t, agent, "research.start", start(), "zebra")
	user.Run("mark", "one", "--restricted")
	agent.Refused("restricted", "research.start", start())
}
