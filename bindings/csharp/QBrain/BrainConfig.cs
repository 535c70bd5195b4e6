#nullable enable
namespace QBrain
{
    public sealed unsafe partial class BrainConfig
    {
        /// <summary>An algorithm's defaults. The observation and the actions remain to be set.</summary>
        public BrainConfig(Algorithm algorithm)
        {
            Library.CheckVersion();
            fixed (qb_config* raw = &Raw)
            {
                Guard.Check(Native.qb_config_default(raw, (uint)sizeof(qb_config), algorithm));
            }
        }

        internal BrainConfig(in qb_config raw) => Raw = raw;
    }
}
