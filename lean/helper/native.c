// What the helper cannot do in Lean: SHA-256, and forking confined children.
//
// Toolchains from elan ship no libc headers, so the few calls used here are
// declared by hand. Every policy (paths, system calls, limits) is made in Go.
#include <lean/lean.h>

static const uint32_t round_constants[64] = {
  0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
  0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
  0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
  0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
  0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
  0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
  0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
  0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

static void absorb(uint32_t state[8], const uint8_t *block) {
  uint32_t w[64];
  for (int i = 0; i < 16; i++, block += 4)
    w[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
  for (int i = 16; i < 64; i++)
    w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
           w[i - 7] + (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 0; i < 64; i++) {
    uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) +
                  round_constants[i] + w[i];
    uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

lean_obj_res mcl_sha256(b_lean_obj_arg input) {
  uint32_t state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  const uint8_t *data = lean_sarray_cptr(input);
  uint64_t size = lean_sarray_size(input), rest = size;
  for (; rest >= 64; rest -= 64, data += 64) absorb(state, data);

  uint8_t tail[128] = {0};
  for (uint64_t i = 0; i < rest; i++) tail[i] = data[i];
  tail[rest] = 0x80;
  int end = rest < 56 ? 64 : 128;
  for (int i = 0; i < 8; i++) tail[end - 1 - i] = (uint8_t)(size * 8 >> 8 * i);
  for (int i = 0; i < end; i += 64) absorb(state, tail + i);

  lean_obj_res digest = lean_alloc_sarray(1, 32, 32);
  for (int i = 0; i < 32; i++) lean_sarray_cptr(digest)[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
  return digest;
}

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))

char *getenv(const char *);
int fork(void), getpid(void), getppid(void), close(int), dup2(int, int), chdir(const char *);
int open(const char *, int, ...), setpgid(int, int), kill(int, int), waitpid(int, int *, int), prctl(int, ...);
long syscall(long, ...), write(int, const void *, size_t), recvmsg(int, void *, int);
void _exit(int);

enum { CONTROL = 3, RUNTIME_FDS = 32, SIGKILL = 9, MAX_CHILDREN = 4096, CANNOT_CONFINE = 126 };
enum { TWIN = -1 }; // fork another server, whose control socket comes with the order
enum { PR_SET_PDEATHSIG = 1, PR_SET_SECCOMP = 22, PR_SET_NO_NEW_PRIVS = 38, SECCOMP_MODE_FILTER = 2 };
enum { SYS_CLOSE_RANGE = 436, SYS_LANDLOCK_RESTRICT_SELF = 446 };

// An order is one packet on the control socket; see forkserver_linux.go.
struct order {
  int32_t reap;          // a child to collect, 0 to fork one, or TWIN
  int32_t landlocked;    // whether the last descriptor is a Landlock ruleset
  char scratch[24];      // the child's folder, inside the server's
  uint64_t filter[1024]; // a seccomp program
  int filter_length, fd_count, fds[4];
};

static bool receive(struct order *o) {
  struct { size_t length; int level, type, fds[4]; } rights = {0};
  struct { void *base; size_t length; } part = {o, offsetof(struct order, filter_length)};
  struct {
    void *name; unsigned name_length; void *parts; size_t part_count;
    void *control; size_t control_length; int flags;
  } message = {0, 0, &part, 1, &rights, sizeof rights, 0};
  long size = recvmsg(CONTROL, &message, 0);
  if (size < (long)offsetof(struct order, filter) || message.flags) return false;
  o->filter_length = (int)(size - offsetof(struct order, filter)) / 8;
  o->fd_count = message.control_length ? (int)(rights.length - 16) / 4 : 0;
  for (int i = 0; i < o->fd_count; i++) o->fds[i] = rights.fds[i];
  return true;
}

static void confine(const struct order *o) {
  struct { unsigned short length; const void *filter; } program = {o->filter_length, o->filter};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L)) _exit(CANNOT_CONFINE);
  if (o->landlocked && syscall(SYS_LANDLOCK_RESTRICT_SELF, (long)o->fds[o->fd_count - 1], 0L)) _exit(CANNOT_CONFINE);
  if (o->filter_length && prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program, 0L, 0L)) _exit(CANNOT_CONFINE);
}

struct heap { size_t unused[8], free_bytes, top_bytes; };
struct heap mallinfo2(void) __attribute__((weak));
void *malloc(size_t), free(void *);

// Importing leaves holes all over glibc's heap, and a child that used them would have to copy
// each of their pages. So they are filled for good. A Lean with another allocator has few.
static void fill_holes(void) {
  if (!mallinfo2) return;
  void *volatile block = malloc(1 << 16); // A large request joins the small holes first.
  free(block);
  struct heap heap = mallinfo2();
  for (size_t chunks = (heap.free_bytes - heap.top_bytes) / 32; chunks > 0; chunks--) block = malloc(24);
}

static bool is_server;

// Confinement binds one thread and its descendants, so it must precede Lean's runtime.
__attribute__((constructor)) static void confine_server(void) {
  static struct order o;
  if (!getenv("MCL_FORK_SERVER")) return;
  if (!receive(&o)) _exit(CANNOT_CONFINE);
  confine(&o);
  for (int i = 0; i < o.fd_count; i++) close(o.fds[i]);
  is_server = true;
}

static void become_child(const struct order *o, int server) {
  if (setpgid(0, 0) || prctl(PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L) || getppid() != server) _exit(CANNOT_CONFINE);
  for (int i = 0; i < 3; i++)
    if (dup2(o->fds[i], i) != i) _exit(CANNOT_CONFINE);
  if (chdir(o->scratch)) _exit(CANNOT_CONFINE);
  confine(o);
  // No descriptor of the server's stays usable. The low numbers stay taken,
  // because the runtime still believes that it owns some of them.
  int null = open("/dev/null", 0);
  for (int fd = 3; fd < RUNTIME_FDS; fd++)
    if (dup2(null, fd) != fd) _exit(CANNOT_CONFINE);
  if (syscall(SYS_CLOSE_RANGE, (long)RUNTIME_FDS, (long)UINT_MAX, 0L))
    for (int fd = RUNTIME_FDS; fd < 1024; fd++) close(fd);
  // Threads do not survive a fork, and an import may have started some.
  lean_init_task_manager();
}

// Returns only in a confined child, or at once in a helper that is no fork server.
lean_obj_res mcl_fork_children(void) {
  static struct order o;
  static int children[MAX_CHILDREN];
  int count = 0, server = getpid();
  if (is_server) fill_holes();
  while (is_server && receive(&o)) {
    int32_t answer = -1;
    if (o.reap == TWIN) {
      if (o.fd_count == 1 && (answer = fork()) == 0) {
        if (dup2(o.fds[0], CONTROL) != CONTROL || close(o.fds[0])) _exit(CANNOT_CONFINE);
        count = 0, server = getpid();
        continue;
      }
    } else if (o.reap) {
      for (int i = 0; i < count; i++) {
        if (children[i] != o.reap) continue;
        children[i] = children[--count];
        kill(-o.reap, SIGKILL);
        waitpid(o.reap, &answer, 0);
        break;
      }
    } else if (count < MAX_CHILDREN && o.fd_count >= 3) {
      answer = fork();
      if (answer == 0) {
        become_child(&o, server);
        return lean_io_result_mk_ok(lean_box(0));
      }
      if (answer > 0) setpgid(children[count++] = answer, answer);
    }
    for (int i = 0; i < o.fd_count; i++) close(o.fds[i]);
    if (write(CONTROL, &answer, sizeof answer) != sizeof answer) break;
  }
  if (is_server) {
    while (count > 0) kill(-children[--count], SIGKILL);
    _exit(0);
  }
  return lean_io_result_mk_ok(lean_box(0));
}

#else

lean_obj_res mcl_fork_children(void) { return lean_io_result_mk_ok(lean_box(0)); }

#endif
