package shards

import (
	"bytes"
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

	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

const (
	// codeMissingShards means that some shards' results are absent.
	codeMissingShards = "missing_shards"
	// codeUntrustedSigner means that a shard's results are signed by a key that is not trusted here.
	codeUntrustedSigner = "untrusted_signer"
)

// maxResultsFile keeps a stray large file from being read into memory.
const maxResultsFile = 1 << 30

// Merged is what all shards of one run found.
type Merged struct {
	Job
	Shards  int               `json:"shards"`
	Signers []string          `json:"signers"`
	Results []json.RawMessage `json:"results"`

	Answers []Item `json:"-"`
}

// ExitCode is what the unsharded run would have had.
func (o Merged) ExitCode() int {
	for _, class := range []object.Class{object.No, object.Unknown} {
		if slices.ContainsFunc(o.Answers, func(item Item) bool { return item.Exit == int(class) }) {
			return int(class)
		}
	}
	return 0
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
	text = bytes.TrimRight(plaintext.Normalize(text), " \n")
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

func resultFiles(paths []work.Path) ([]string, error) {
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
		return nil, object.Errorf(object.Unknown, codeMissingShards, "there are no results there: every shard is missing").
			WithRemedy("give the folder that --results named")
	}
	return files, nil
}

func trustedWorkers(s *work.Store, keys []work.File) (verify.Policy, error) {
	policy, err := s.NearestPolicy()
	if err != nil {
		return policy, err
	}
	for _, file := range keys {
		key, err := sshkey.ParsePublic(file.Name, file.Data)
		if err != nil {
			return policy, err
		}
		policy.Keys = append(policy.Keys, verify.TrustedKey{Key: key, Role: verify.Verifier})
	}
	return policy, nil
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
		err = object.Errorf(object.No, codeUntrustedSigner, "it is signed by %s, which is not trusted here", results.signer.Fingerprint()).
			WithRemedy("if that is your worker's key, name it with --signer KEY.pub")
	}
	return results, err
}

// Merge joins the results in those folders or files, which the store's verifiers or these keys must have signed.
func Merge(s *work.Store, paths []work.Path, keys []work.File) (out Merged, err error) {
	policy, err := trustedWorkers(s, keys)
	if err != nil {
		return out, err
	}
	files, err := resultFiles(paths)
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
		if out.Answers = append(out.Answers, items...); !found {
			missing = append(missing, fmt.Sprintf("%d/%d", number, out.Shards))
		}
	}
	if len(missing) > 0 {
		return out, object.Errorf(object.Unknown, codeMissingShards, "missing: shard %s", strings.Join(missing, ", ")).
			WithRemedy("run each again with --shard, into the same folder").WithRetry()
	}
	slices.SortFunc(out.Answers, func(a, b Item) int { return a.Position - b.Position })
	out.Signers, out.Results = slices.Sorted(maps.Keys(signers)), make([]json.RawMessage, len(out.Answers))
	for i, item := range out.Answers {
		out.Results[i] = item.Result
	}
	return out, nil
}
