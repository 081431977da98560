//! Runs a launch on an NVIDIA GPU, through the CUDA driver.
//!
//! The driver is loaded when it is first needed, so minicc builds and runs without it. It compiles
//! the PTX itself, for whichever GPU is there.

use crate::launch::{Direction, Launch, printed};
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

const LIBRARY: &str = "libcuda.so.1";
/// An odd number, so that the median is one of them.
const TIMED_RUNS: usize = 21;
/// For each thread of a module that calls, as in the simulator.
const STACK_BYTES: usize = 16 << 10;
/// The variable in which compiled code looks for the buffer of `printf`.
const PRINTF_BUFFER: &CStr = c"__minicc_printf_buffer";

// Numbers from the driver's interface.
const LIMIT_STACK_SIZE: c_int = 0;
const JIT_ERROR_LOG: [c_int; 2] = [5, 6];
const SHARED_BYTES: c_int = 1;
const LOCAL_BYTES: c_int = 3;
const REGISTERS: c_int = 4;
const MOST_DYNAMIC_SHARED_BYTES: c_int = 8;

type Handle = *mut c_void;

/// What a launch cost.
pub struct Timing {
    pub device: String,
    /// The median of several launches, each on fresh data.
    pub nanoseconds: u64,
    /// Of each buffer once, and of one that is both read and written twice.
    pub bytes_moved: u64,
    pub registers: u64,
    pub shared_bytes: u64,
    /// For each thread.
    pub local_bytes: u64,
}

/// It keeps threads of its own, so it is never unloaded, and the process's end frees what it holds.
struct Driver(ManuallyDrop<Library>);

/// Calls a function of the driver, whose arguments must have the C types that it declares.
macro_rules! call {
    ($driver:expr, $name:literal $(, $argument:expr => $ty:ty)*) => {{
        // SAFETY: the types are those in CUDA's header, and each pointer outlives the call.
        let status = unsafe {
            let function = $driver.0.get::<unsafe extern "C" fn($($ty),*) -> c_int>($name.as_bytes());
            function.map(|function| function($($argument),*))
        };
        $driver.check($name, status)
    }};
}

/// Runs the launch, and leaves the results of its first run in it.
pub fn run(ptx: &str, launch: &mut Launch) -> Result<Timing, String> {
    // SAFETY: loading the driver runs only its own initializers.
    let driver = Driver(unsafe { Library::new(LIBRARY) }.map(ManuallyDrop::new).map_err(|_| {
        format!(
            "there is no CUDA driver: {LIBRARY} cannot be loaded. Running PTX needs an NVIDIA GPU; \
             without one, use --interpret, or -target gpu for the AMDGCN simulator"
        )
    })?);
    let device = driver.open_first_device()?;
    if ptx.contains("call") {
        call!(driver, "cuCtxSetLimit", LIMIT_STACK_SIZE => c_int, STACK_BYTES => usize)?;
    }
    let module = driver.load(ptx)?;
    let kernel = driver.kernel(module, launch)?;
    let values = driver.allocate_arguments(launch)?;
    let printf_buffer = driver.attach_printf_buffer(module)?;

    let initial = launch.clone();
    let run = || {
        driver.upload(&initial, &values)?;
        driver.time(kernel, &initial, &values)
    };
    run()?;
    driver.download(launch, &values, printf_buffer)?;
    let mut times = (0..TIMED_RUNS).map(|_| run()).collect::<Result<Vec<_>, _>>()?;
    times.sort_unstable();

    let moved = launch.buffers().map(|buffer| {
        buffer.bytes.len() as u64 * if buffer.direction == Some(Direction::InOut) { 2 } else { 1 }
    });
    let attribute = |which: c_int| {
        let mut value = 0;
        call!(driver, "cuFuncGetAttribute", &mut value => *mut c_int, which => c_int, kernel => Handle)
            .map(|()| value as u64)
    };
    Ok(Timing {
        device,
        nanoseconds: times[TIMED_RUNS / 2],
        bytes_moved: moved.sum(),
        registers: attribute(REGISTERS)?,
        shared_bytes: attribute(SHARED_BYTES)?,
        local_bytes: attribute(LOCAL_BYTES)?,
    })
}

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().trim().into()
}

impl Driver {
    fn check(&self, name: &str, status: Result<c_int, libloading::Error>) -> Result<(), String> {
        match status {
            Ok(0) => Ok(()),
            Ok(code) => Err(format!("{name}: {}", self.describe(code))),
            Err(_) => Err(format!("the CUDA driver is too old: it has no {name}")),
        }
    }

    fn describe(&self, code: c_int) -> String {
        type Describe = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
        let mut words = std::ptr::null();
        // SAFETY: as in `call`; on success the driver gives a static string.
        unsafe {
            match self.0.get::<Describe>(b"cuGetErrorString") {
                Ok(describe) if describe(code, &mut words) == 0 => {
                    CStr::from_ptr(words).to_string_lossy().into()
                }
                _ => format!("CUDA error {code}"),
            }
        }
    }

    /// Gives its name.
    fn open_first_device(&self) -> Result<String, String> {
        let (mut device, mut context, mut name) = (0, null_mut(), [0u8; 256]);
        call!(self, "cuInit", 0 => c_uint)?;
        call!(self, "cuDeviceGet", &mut device => *mut c_int, 0 => c_int)?;
        call!(self, "cuDeviceGetName", name.as_mut_ptr() => *mut u8, 255 => c_int, device => c_int)?;
        call!(self, "cuDevicePrimaryCtxRetain", &mut context => *mut Handle, device => c_int)?;
        call!(self, "cuCtxSetCurrent", context => Handle)?;
        Ok(text(&name))
    }

    fn load(&self, ptx: &str) -> Result<Handle, String> {
        let ptx = CString::new(ptx).map_err(|_| "the PTX has a zero byte")?;
        let (mut module, mut log, mut options) = (null_mut(), vec![0u8; 1 << 14], JIT_ERROR_LOG);
        let mut values: [Handle; 2] = [log.as_mut_ptr().cast(), (log.len() - 1) as Handle];
        call!(self, "cuModuleLoadDataEx", &mut module => *mut Handle, ptx.as_ptr() => *const c_char,
            2 => c_uint, options.as_mut_ptr() => *mut c_int, values.as_mut_ptr() => *mut Handle)
        .map_err(|message| format!("{message}\n{}", text(&log)).trim().to_owned())?;
        Ok(module)
    }

    fn kernel(&self, module: Handle, launch: &Launch) -> Result<Handle, String> {
        let name =
            CString::new(&*launch.kernel).map_err(|_| "the kernel's name has a zero byte")?;
        let mut kernel = null_mut();
        call!(self, "cuModuleGetFunction", &mut kernel => *mut Handle, module => Handle,
            name.as_ptr() => *const c_char)?;
        call!(self, "cuFuncSetAttribute", kernel => Handle, MOST_DYNAMIC_SHARED_BYTES => c_int,
            launch.grid.shared_bytes as c_int => c_int)?;
        Ok(kernel)
    }

    fn allocate(&self, bytes: usize) -> Result<u64, String> {
        let mut address = 0;
        call!(self, "cuMemAlloc_v2", &mut address => *mut u64, bytes.max(1) => usize)?;
        Ok(address)
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), String> {
        call!(self, "cuMemcpyHtoD_v2", address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize)
    }

    fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, String> {
        let mut bytes = vec![0; length];
        call!(self, "cuMemcpyDtoH_v2", bytes.as_mut_ptr() => *mut u8, address => u64, length => usize)?;
        Ok(bytes)
    }

    /// Gives the bits that each parameter receives.
    fn allocate_arguments(&self, launch: &Launch) -> Result<Vec<u64>, String> {
        let values = launch.arguments.iter().map(|argument| match argument.direction {
            Some(_) => self.allocate(argument.bytes.len()),
            None => Ok(argument.elements().next().unwrap_or(0)),
        });
        values.collect()
    }

    /// Gives the buffer, if the module prints.
    fn attach_printf_buffer(&self, module: Handle) -> Result<Option<u64>, String> {
        let (mut variable, mut size) = (0, 0);
        let found = call!(self, "cuModuleGetGlobal_v2", &mut variable => *mut u64,
            &mut size => *mut usize, module => Handle, PRINTF_BUFFER.as_ptr() => *const c_char);
        if found.is_err() {
            return Ok(None);
        }
        let buffer = self.allocate(printed::CAPACITY as usize)?;
        self.write(buffer, &(printed::CAPACITY << 32).to_le_bytes())?;
        self.write(variable, &buffer.to_le_bytes()).map(|()| Some(buffer))
    }

    fn upload(&self, launch: &Launch, values: &[u64]) -> Result<(), String> {
        let mut buffers = launch.arguments.iter().zip(values).filter(|it| it.0.direction.is_some());
        buffers.try_for_each(|(buffer, &address)| self.write(address, &buffer.bytes))
    }

    fn download(
        &self,
        launch: &mut Launch,
        values: &[u64],
        printf_buffer: Option<u64>,
    ) -> Result<(), String> {
        for (argument, &address) in launch.arguments.iter_mut().zip(values) {
            let Some(direction) = argument.direction else { continue };
            let bytes = self.read(address, argument.bytes.len())?;
            if direction == Direction::In && bytes != argument.bytes {
                return Err(format!(
                    "the kernel wrote to the buffer '{}', which is 'in'",
                    argument.name
                ));
            }
            argument.bytes = bytes;
        }
        if let Some(buffer) = printf_buffer {
            launch.printed = printed::read(&self.read(buffer, printed::CAPACITY as usize)?)?;
        }
        Ok(())
    }

    /// Launches the kernel, waits for it, and gives the nanoseconds that it took.
    fn time(&self, kernel: Handle, launch: &Launch, values: &[u64]) -> Result<u64, String> {
        let mut events = [null_mut(); 2];
        for event in &mut events {
            call!(self, "cuEventCreate", event => *mut Handle, 0 => c_uint)?;
        }
        let record = |event| call!(self, "cuEventRecord", event => Handle, null_mut() => Handle);
        // A narrower parameter takes the low bytes, which come first.
        let pointers: Vec<*const u64> = values.iter().map(std::ptr::from_ref).collect();
        let ([gx, gy, gz], [bx, by, bz]) = (launch.grid.blocks, launch.grid.threads);
        record(events[0])?;
        call!(self, "cuLaunchKernel", kernel => Handle, gx => c_uint, gy => c_uint, gz => c_uint,
            bx => c_uint, by => c_uint, bz => c_uint, launch.grid.shared_bytes => c_uint,
            null_mut() => Handle, pointers.as_ptr() => *const *const u64, null_mut() => Handle)?;
        record(events[1])?;
        call!(self, "cuCtxSynchronize")?;
        let mut milliseconds = 0f32;
        call!(self, "cuEventElapsedTime", &mut milliseconds => *mut f32, events[0] => Handle,
            events[1] => Handle)?;
        Ok((f64::from(milliseconds) * 1e6).round() as u64)
    }
}
