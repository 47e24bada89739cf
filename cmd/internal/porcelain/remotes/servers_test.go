package remotes_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

type transfer struct{ Bytes int64 }

// A fuse passes connections on loopback to a server, and kills that server
// once so many bytes have passed.
type fuse struct {
	address string
	budget  atomic.Int64
	blown   atomic.Bool
}

type connector func() (server io.ReadWriteCloser, err error)

func newFuse(t *testing.T, connect connector, kill func()) *fuse {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	f := &fuse{address: listener.Addr().String()}
	f.arm(1 << 60)
	pass := func(to io.WriteCloser, from io.ReadCloser) {
		for !f.blown.Load() {
			buffer := make([]byte, 64<<10)
			n, err := from.Read(buffer)
			if f.budget.Add(int64(-n)) < 0 && !f.blown.Swap(true) {
				kill()
			} else if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
				break
			}
		}
		_, _ = to.Close(), from.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := connect(); err != nil {
				_ = client.Close()
			} else {
				go pass(server, client)
				go pass(client, server)
			}
		}
	}()
	return f
}

func (f *fuse) arm(bytes int64) {
	f.budget.Store(bytes)
	f.blown.Store(false)
}

// The store is three packs, and each server dies in the second.
const (
	storeSize = 20 << 20
	firstPack = 8 << 20
	deathAt   = 12 << 20
)

func bigStore(t *testing.T, env ...string) *mcltest.User {
	alice := mcltest.NewStore(t)
	alice.Env = append(alice.Env, env...)
	alice.Run("source", "propose", "scan", "A scanned book", "--file", alice.Write("scan.pdf", noise(storeSize)))
	alice.Run("add", "twin", "There are infinitely many twin primes.", "--source", "scan")
	return alice
}

// survives runs a command whose server dies, revives the server and runs it again.
func survives(t *testing.T, user *mcltest.User, f *fuse, revive func(), command ...string) {
	t.Helper()
	f.arm(deathAt)
	if _, stderr, exit := user.Try(command...); exit != 3 || !f.blown.Load() || !strings.Contains(stderr, "resumes") {
		t.Fatalf("%s with a dying server: exit %d, %s", command[0], exit, stderr)
	}
	revive()
	f.arm(1 << 60)
	var resumed transfer
	if user.JSON(&resumed, command...); resumed.Bytes == 0 || resumed.Bytes > storeSize-firstPack+64<<10 {
		t.Errorf("%s resumed with %d bytes", command[0], resumed.Bytes)
	}
}

func checkSame(t *testing.T, a, b *mcltest.User) {
	t.Helper()
	if b.Run("fsck"); a.Run("show-ref") != b.Run("show-ref") {
		t.Errorf("the refs differ:\n%s\n%s", a.Run("show-ref"), b.Run("show-ref"))
	}
}

func roundTrip(t *testing.T, url string, f *fuse, revive func(), env ...string) {
	alice, bob := bigStore(t, env...), mcltest.NewUser(t)
	bob.Env = append(bob.Env, env...)
	survives(t, alice, f, revive, "push", url)
	survives(t, bob, f, revive, "clone", url, ".")
	bob.Run("add", "goldbach", "Every even number above 2 is a sum of two primes.")
	bob.Run("push")
	alice.Run("fetch", url)
	checkSame(t, alice, bob)
	bob.Run("takedown", "goldbach")
	if said := alice.Run("fetch", url); !strings.Contains(said, "takedown asked") {
		t.Errorf("after a takedown, fetch says:\n%s", said)
	}
}

func TestStaticWebServer(t *testing.T) {
	alice, site := bigStore(t), t.TempDir()
	alice.Run("release", "build", "v1")
	alice.Run("push", site, "refs/**")
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()
	f := newFuse(t, func() (io.ReadWriteCloser, error) { return net.Dial("tcp", server.Listener.Addr().String()) }, server.CloseClientConnections)
	bob := mcltest.NewUser(t)
	survives(t, bob, f, func() {}, "clone", "http://"+f.address, ".")
	checkSame(t, alice, bob)
	if _, stderr, exit := bob.Try("push"); exit != 2 || !strings.Contains(stderr, "can only be read") {
		t.Errorf("push: exit %d, %s", exit, stderr)
	}
	cloneOf(t, server.URL+"/releases/v1.mclpack").Run("status", "twin")
}

// A daemonPipe is one sshd, started as inetd would start it.
type daemonPipe struct {
	io.Reader
	io.WriteCloser
}

func TestSSH(t *testing.T) {
	sshd, keys := mcltest.Need(t, "sshd"), mcltest.NewUser(t)
	mcltest.Need(t, "ssh")
	if os.Geteuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // as root, sshd will not start without it
	}
	host, user := keys.Key("host"), keys.Key("user")
	config := keys.Write("sshd_config", fmt.Sprintf(
		"HostKey %s\nAuthorizedKeysFile %s.pub\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nSubsystem sftp internal-sftp\n", host, user))
	var running sync.Map
	kill := func() {
		for process := range running.Range {
			_ = process.(*os.Process).Kill()
		}
	}
	t.Cleanup(kill)
	f := newFuse(t, func() (io.ReadWriteCloser, error) {
		server := exec.Command(sshd, "-i", "-e", "-f", config)
		pipe := daemonPipe{must(server.StdoutPipe()), must(server.StdinPipe())}
		if err := server.Start(); err != nil {
			return nil, err
		}
		running.Store(server.Process, nil)
		go func() { _, _ = server.Process.Wait() }()
		return pipe, nil
	}, kill)
	_, port, _ := net.SplitHostPort(f.address)
	known := keys.Write("known_hosts", "[127.0.0.1]:"+port+" "+string(must(os.ReadFile(host+".pub"))))
	client := keys.Write("ssh_config", fmt.Sprintf(
		"Host lab\nHostName 127.0.0.1\nPort %s\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile %s\nBatchMode yes\n", port, user, known))
	roundTrip(t, "lab:"+filepath.Join(t.TempDir(), "a hub; $HOME"), f, func() {}, "MCL_SSH_COMMAND=ssh -F "+client)
}

func freePorts(count int) []int {
	var ports []int
	for range count {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func TestS3(t *testing.T) {
	weed, home, ports := mcltest.Need(t, "weed"), mcltest.NewUser(t), freePorts(8)
	const keyID, keySecret = "test-key", "test-secret"
	identities := home.Write("s3.json", fmt.Sprintf(
		`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List"]}]}`, keyID, keySecret))
	arguments := []string{
		"server", "-dir=" + home.Dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64",
		"-master.electionTimeout=200ms", "-master.heartbeatInterval=50ms", "-volume.max=20", "-volume.minFreeSpace=0",
		"-s3", "-s3.config=" + identities, "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		arguments = append(arguments, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	address := fmt.Sprint("127.0.0.1:", ports[0])
	admin := must(minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(keyID, keySecret, ""), Region: "us-east-1", MaxRetries: 1}))
	var server atomic.Pointer[exec.Cmd]
	kill := func() {
		if running := server.Swap(nil); running != nil {
			_, _ = running.Process.Kill(), running.Wait()
		}
	}
	t.Cleanup(kill)
	start := func() {
		command := exec.Command(weed, arguments...)
		command.Dir = home.Dir
		server.Store(must(command, command.Start()))
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
		defer cancel()
		for ; ; time.Sleep(200 * time.Millisecond) {
			_ = admin.MakeBucket(ctx, "claims", minio.MakeBucketOptions{})
			if _, err := admin.PutObject(ctx, "claims", "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{}); err == nil {
				return
			} else if ctx.Err() != nil {
				t.Fatalf("SeaweedFS did not start: %v", err)
			}
		}
	}
	start()
	f := newFuse(t, func() (io.ReadWriteCloser, error) { return net.Dial("tcp", address) }, kill)
	env := []string{"AWS_ACCESS_KEY_ID=" + keyID, "AWS_SECRET_ACCESS_KEY=" + keySecret, "AWS_SESSION_TOKEN=", "AWS_REGION=us-east-1"}
	url := "s3://claims/team?endpoint=http://" + f.address
	roundTrip(t, url, f, start, env...)

	stranger := mcltest.NewUser(t)
	stranger.Env = append(append(stranger.Env, env...), "AWS_SECRET_ACCESS_KEY=wrong")
	if _, stderr, exit := stranger.Try("clone", url, "."); exit != 3 || !strings.Contains(stderr, "credentials") {
		t.Errorf("with a wrong key: exit %d, %s", exit, stderr)
	}
}
