// Which definitions are emitted, and under what names.
// RUN: minicc -O0 -S %s -o - | FileCheck %s -implicit-check-not=unused -implicit-check-not=offered:

// CHECK-DAG: {{^}}emitted:
inline int emitted(void) { return 1; }
extern int emitted(void);

// CHECK-DAG: bl offered
inline int offered(void) { return 2; }

static int unused_leaf(void) { return 3; }
static int unused_root(void) { return unused_leaf(); }

// CHECK-DAG: {{^}}tentative:
int tentative[];

// CHECK-DAG: {{^}}count.{{[0-9]+}}:
int use(void) {
    static int count;
    return offered() + count++ + sizeof unused_root();
}
