#nullable enable
using System;
using System.Threading;

namespace QBrain
{
    /// <summary>
    /// Something in the native library. It may be disposed twice, in any order and on any thread;
    /// later use throws <see cref="ObjectDisposedException"/>. A finaliser releases what is forgotten.
    /// </summary>
    /// <remarks>
    /// No SafeHandle is needed, nor its two atomic operations a call: the library refuses stale
    /// handles, and every brain is shared, so that destruction waits for a call in progress.
    /// </remarks>
    public abstract class NativeObject : IDisposable
    {
        private int _disposed;

        private protected NativeObject() { }

        /// <summary>Releases the native side if <see cref="Dispose"/> was never called.</summary>
        ~NativeObject() => ReleaseOnce();

        /// <summary>Whether <see cref="Dispose"/> has been called on this object.</summary>
        public bool IsDisposed => Volatile.Read(ref _disposed) != 0;

        /// <summary>Releases the native side now.</summary>
        public void Dispose()
        {
            ReleaseOnce();
            GC.SuppressFinalize(this);
        }

        /// <summary>Must not throw, even after a constructor has, or with no library to load.</summary>
        private protected abstract void Release();

        private void ReleaseOnce()
        {
            if (Interlocked.Exchange(ref _disposed, 1) == 0)
            {
                Release();
            }
        }
    }
}
