package shards

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "verify merge",
		Summary: "Merge the signed results of a sharded replay or batch",
		Help: `It reads what "mcl fsck --replay" or "mcl check --batch" wrote with --results. Every shard must be
of the same input and axioms, and signed by a key given with --signer or trusted as a verifier in
the store you are in. For a batch it prints the lines that one unsharded run would have.

It exits 3 and names each shard that is missing, and otherwise as the unsharded run would have.`,
		Example: "mcl verify merge shards --signer worker.pub",
	}, merge)
}

// maxResultsFile keeps a stray large file from being read into memory.
const maxResultsFile = 1 << 30

type mergeInput struct {
	Paths   []porcelain.Path `json:"paths" arg:"RESULTS..." help:"folders or files of results"`
	Signers []porcelain.File `json:"signers" flag:"signer" help:"the public key of a worker"`
}

type mergeOutput struct {
	Job
	Shards  int               `json:"shards"`
	Signers []string          `json:"signers"`
	Results []json.RawMessage `json:"results"`

	items []Item
}

func (o mergeOutput) ExitCode() int {
	for _, class := range []object.Class{object.No, object.Unknown} {
		if slices.ContainsFunc(o.items, func(item Item) bool { return item.Exit == int(class) }) {
			return int(class)
		}
	}
	return 0
}

func (o mergeOutput) Text(p *porcelain.Printer) {
	if o.Command == Batch {
		for _, result := range o.Results {
			p.Linef("%s", result)
		}
		return
	}
	p.Linef("%s, replayed in %s by %s", o.Subject, porcelain.Count(o.Shards, "shard"), strings.Join(o.Signers, ", "))
	for _, item := range o.items {
		p.Linef("  %s", item.Text)
	}
	p.Linef("%s", map[int]porcelain.Styled{0: p.Good("ok"), 1: p.Bad("failed"), 3: p.Warn("could not tell")}[o.ExitCode()])
}

type signedResults struct {
	header
	items  []Item
	signer object.PublicKey
}

func badResults(why string) *object.Error {
	return object.Errorf(object.No, object.CodeCorrupt, "%s", why).WithRemedy("run that shard again")
}

// readResults checks the signature, and that the items are exactly the shard's share.
func readResults(text []byte) (results signedResults, err error) {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	text = bytes.TrimRight(text, " \n")
	cut := bytes.LastIndexByte(text, '\n') + 1
	var last seal
	if json.Unmarshal(text[cut:], &last) != nil {
		return results, badResults("it is cut short")
	}
	signature, err := sshsig.Unarmor([]byte(last.Signature))
	if err != nil || sshsig.Verify(bytes.NewReader(text[:cut]), signature, signature.PublicKey, signature.HashAlgorithm, namespace) != nil {
		return results, badResults("its signature does not verify")
	}
	results.signer = object.KeyOf(signature.PublicKey)
	lines := json.NewDecoder(bytes.NewReader(text[:cut]))
	if lines.Decode(&results.header) != nil || results.Shard < 1 || results.Shard > results.Shards || results.Shards > maxShards {
		return results, badResults("it names no shard")
	}
	shard, seen := &Shard{number: results.Shard, count: results.Shards}, map[int]bool{}
	for lines.More() {
		var item Item
		if lines.Decode(&item) != nil || item.Position < 0 || item.Position >= results.Items || !shard.Has(item.Position) || seen[item.Position] {
			return results, badResults("it holds an answer that is not its own")
		}
		seen[item.Position], results.items = true, append(results.items, item)
	}
	if len(results.items) != shard.Share(results.Items) {
		return results, badResults("it lacks some of its answers")
	}
	return results, nil
}

func resultFiles(paths []porcelain.Path) ([]string, error) {
	var files []string
	for _, root := range paths {
		err := filepath.WalkDir(string(root), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == string(root) || strings.HasSuffix(path, extension)) {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, object.Errorf(object.Unknown, "missing_shards", "there are no results there: every shard is missing").
			WithRemedy("give the folder that --results named")
	}
	return files, nil
}

func trustedWorkers(s *porcelain.Session, keys []porcelain.File) (verify.Policy, error) {
	policy := verify.DefaultPolicy()
	if s.Root != "" {
		var err error
		if policy, err = s.Root.Policy(); err != nil {
			return policy, err
		}
	}
	for _, file := range keys {
		key, err := PublicKey(file)
		if err != nil {
			return policy, err
		}
		policy.Keys = append(policy.Keys, verify.TrustedKey{Key: key, Role: verify.Verifier})
	}
	return policy, nil
}

// PublicKey reads a .pub file.
func PublicKey(file porcelain.File) (object.PublicKey, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey(bytes.TrimPrefix(file.Data, []byte("\ufeff")))
	if err != nil {
		return "", object.Invalidf("%s is not an SSH public key", file.Name).WithRemedy("give the .pub file")
	}
	return object.KeyOf(key), nil
}

func loadResults(path string, policy verify.Policy) (signedResults, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxResultsFile {
		return signedResults{}, object.Errorf(object.BadInput, object.CodeLimit, "it is over the limit of 1 GiB").WithRemedy("use more shards")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return signedResults{}, err
	}
	results, err := readResults(text)
	if _, trusted := policy.Trusts(results.signer, verify.Verifier); err == nil && !trusted {
		err = object.Errorf(object.No, "untrusted_signer", "it is signed by %s, which is not trusted here", results.signer.Fingerprint()).
			WithRemedy("if that is your worker's key, name it with --signer KEY.pub")
	}
	return results, err
}

func merge(_ context.Context, s *porcelain.Session, in mergeInput) (out mergeOutput, err error) {
	policy, err := trustedWorkers(s, in.Signers)
	if err != nil {
		return out, err
	}
	files, err := resultFiles(in.Paths)
	if err != nil {
		return out, err
	}
	shards, signers := map[int][]Item{}, map[string]bool{}
	for i, path := range files {
		results, err := loadResults(path, policy)
		if err != nil {
			return out, fmt.Errorf("%s: %w", path, err)
		}
		if i == 0 {
			out.Job, out.Shards = results.Job, results.Shards
		} else if !reflect.DeepEqual(results.Job, out.Job) || results.Shards != out.Shards {
			return out, object.Invalidf("%s and %s are from different runs", files[0], path).WithRemedy("keep each run's results in a folder of its own")
		}
		if earlier, twice := shards[results.Shard]; twice && !reflect.DeepEqual(earlier, results.items) {
			return out, object.Errorf(object.No, object.CodeConflict, "there are two different results for shard %d/%d", results.Shard, out.Shards).
				WithObject(path).WithRemedy("remove the one that is out of date")
		}
		shards[results.Shard], signers[results.signer.Fingerprint()] = results.items, true
	}
	var missing []string
	for number := 1; number <= out.Shards; number++ {
		items, found := shards[number]
		if out.items = append(out.items, items...); !found {
			missing = append(missing, fmt.Sprintf("%d/%d", number, out.Shards))
		}
	}
	if len(missing) > 0 {
		return out, object.Errorf(object.Unknown, "missing_shards", "missing: shard %s", strings.Join(missing, ", ")).
			WithRemedy("run each again with --shard, into the same folder").WithRetry()
	}
	slices.SortFunc(out.items, func(a, b Item) int { return a.Position - b.Position })
	out.Signers, out.Results = slices.Sorted(maps.Keys(signers)), make([]json.RawMessage, len(out.items))
	for i, item := range out.items {
		out.Results[i] = item.Result
	}
	return out, nil
}
