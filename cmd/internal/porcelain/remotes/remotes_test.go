package remotes_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/transport"
)

func TestScripts(t *testing.T) { mcltest.Scripts(t, "testdata/script") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// secret does not compress, so it shows in the database's files too.
const secret = "q7x2vk9zw4jp8mh3"

func cloneOf(t *testing.T, source string) *mcltest.User {
	user := mcltest.NewUser(t)
	user.Run("clone", source, ".")
	return user
}

func TestRestrictedBodiesReachOnlyAMarkedRemote(t *testing.T) {
	alice, hub, vault := mcltest.NewStore(t), t.TempDir(), t.TempDir()
	alice.Env = append(alice.Env, "MCL_LOG=stderr")
	var said strings.Builder
	run := func(args ...string) {
		stdout, stderr, exit := alice.Try(args...)
		if said.WriteString(stdout + stderr); exit != 0 {
			t.Fatalf("%v: %s", args, stderr)
		}
	}
	alice.Run("source", "propose", "letter", "A letter", "--file", alice.Write("letter.txt", secret), "--restricted")
	alice.Run("add", "later", "Open at first: "+secret)
	alice.Run("mark", "later", "--restricted")
	run("release", "build", "v1", "--include-restricted")
	run("push", hub, "refs/**")
	alice.Run("add", "later", "Reworded: "+secret)
	run("push", hub)
	run("log")
	bob := cloneOf(t, hub)
	if report := bob.Run("fsck"); !strings.Contains(report, "withheld") {
		t.Errorf("fsck says:\n%s", report)
	}
	relay := t.TempDir()
	bob.Run("push", relay)
	cloneOf(t, relay).Run("fsck")
	for _, dir := range []string{hub, relay, bob.Dir, cloneOf(t, alice.Dir).Dir} {
		if found := worktest.Holding(dir, secret); len(found) > 0 || strings.Contains(said.String(), secret) {
			t.Errorf("the secret is in %v, or in:\n%s", found, &said)
		}
	}

	alice.Run("remote", "add", "vault", vault, "--restricted")
	alice.Run("push", "vault")
	bob.Run("fetch", vault, "--all")
	if len(worktest.Holding(vault, secret)) == 0 || !strings.Contains(bob.Run("show", "later"), secret) {
		t.Error("the marked remote did not carry the body")
	}
}

func TestTakedownErasesAndKeepsOut(t *testing.T) {
	alice, hub := mcltest.NewStore(t), t.TempDir()
	key := alice.Key("alice")
	alice.Run("remote", "add", "origin", hub)
	alice.Run("source", "propose", "paper", "A paper", "--text", "about "+secret, "--file", mcltest.NewUser(t).Write("paper.txt", secret))
	alice.Run("add", "twin", "There are infinitely many twin primes.", "--source", "paper", "--idempotency-key", "one")
	old := filepath.Join(t.TempDir(), "v1.mclpack")
	alice.Run("release", "build", "v1", "-o", old)
	alice.Run("push", "origin", "refs/**")
	trusting, wary := cloneOf(t, hub), cloneOf(t, hub)
	trusting.Run("trust", "add", "alice", key+".pub", "--role", "reviewer")
	trusting.Run("search", "paper")
	for _, dir := range []string{alice.Dir, hub, trusting.Dir} {
		if len(worktest.Holding(dir, secret)) == 0 {
			t.Fatalf("the search cannot find the secret in %s even before the takedown", dir)
		}
	}

	alice.Run("add", "unpushed", "Not for others yet.")
	alice.Run("takedown", "paper", "--key", key)
	alice.Run("fetch", old)
	trusting.Run("fetch")
	if said := wary.Run("fetch"); !strings.Contains(said, "takedown asked") || len(worktest.Holding(wary.Dir, secret)) == 0 {
		t.Errorf("an untrusted key erased a clone's copy:\n%s", said)
	}
	wary.Run("push", "--all")
	fresh := cloneOf(t, hub)
	for _, user := range []*mcltest.User{alice, trusting, fresh} {
		if report := user.Run("fsck"); !strings.Contains(report, "takedown") {
			t.Errorf("fsck says:\n%s", report)
		}
	}
	alice.Run("release", "verify", filepath.Join(hub, "releases", "v1.mclpack"))
	for _, dir := range []string{alice.Dir, hub, trusting.Dir, fresh.Dir} {
		if found := worktest.Holding(dir, secret); len(found) > 0 {
			t.Errorf("the secret is still in %v", found)
		}
	}
	if _, _, exit := fresh.Try("status", "unpushed"); exit == 0 {
		t.Error("the takedown pushed other work")
	}
}

func TestOnlyWhatIsMissingTravels(t *testing.T) {
	alice, hub := mcltest.NewStore(t), t.TempDir()
	alice.Run("source", "propose", "paper", "A paper", "--file", alice.Write("paper.pdf", noise(1<<20)))
	for i := range 5 {
		alice.Run("add", fmt.Sprint("claim-", i), fmt.Sprint("Claim ", i), "--source", "paper")
	}
	alice.Run("push", hub)
	bob := cloneOf(t, hub)
	alice.Run("source", "version", "paper", "A paper, retitled")
	alice.Run("release", "build", "v1")
	var pushed, fetched transfer
	alice.JSON(&pushed, "push", hub)
	bob.JSON(&fetched, "fetch")
	if bob.Run("fsck"); pushed.Bytes > 4<<10 || fetched.Bytes > 8<<10 {
		t.Errorf("pushed %d bytes and fetched %d", pushed.Bytes, fetched.Bytes)
	}
}

// Each bad push is well-formed as files, so only the checks on its content can stop it.
func TestNoRefMovesForABadPush(t *testing.T) {
	alice, good := mcltest.NewStore(t), t.TempDir()
	alice.Run("add", "twin", "There are infinitely many twin primes.")
	alice.Run("push", good)
	source := must(transport.Dial(t.Context(), good, transport.Options{}))
	honest := *must(source.State(t.Context())).Heads[0]
	packed := must(pack.Open(must(source.Download(t.Context(), honest.Packs[0], t.TempDir()))))
	defer func() { _ = packed.Close() }()

	for name, spoil := range map[string]func(*transport.Push, *object.Block) (keep bool){
		"a body is left out": func(_ *transport.Push, b *object.Block) bool { return object.KindOf(*b) != object.KindClaim },
		"the journal is another's": func(push *transport.Push, _ *object.Block) bool {
			push.Journals[0].Journal = strings.Repeat("0", 32)
			return true
		},
		"the entry was altered": func(push *transport.Push, b *object.Block) bool {
			if entry, ok := must(object.Decode(b.Data)).(*object.JournalEntry); ok {
				entry.IdempotencyKey = "altered"
				*b = must(object.Encode(entry))
				push.Journals[0].Entry.CID, push.Brings = b.CID, []object.CID{b.CID}
			}
			return true
		},
	} {
		bad, push := t.TempDir(), honest
		push.Journals = []object.JournalHead{honest.Journals[0]}
		remote := must(transport.Dial(t.Context(), bad, transport.Options{}))
		upload := remote.Upload(t.Context())
		err := packed.Each(t.Context(), func(b object.Block) error {
			if spoil(&push, &b) {
				return upload.Put(b)
			}
			return nil
		})
		push.Packs = must(upload.Finish())
		must(remote.Publish(t.Context(), &transport.State{}, must(push, err)))
		bob := mcltest.NewStore(t)
		_, stderr, exit := bob.Try("fetch", bad)
		if refs, _, _ := bob.Try("show-ref"); exit != 1 || refs != "" {
			t.Errorf("%s: exit %d, %s\nrefs: %s", name, exit, stderr, refs)
		}
	}
}
