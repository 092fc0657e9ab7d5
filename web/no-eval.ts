import { z } from 'zod';

// Zod would otherwise try `new Function` as the first schema is defined, which the page's policy reports.
z.config({ jitless: true });
